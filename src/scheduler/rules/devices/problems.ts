/** Keeps the allocator's answers, so that claims with equal specs share them and an untouched node isn't asked twice. */
import type { ResourceClaimSpec } from '../../../api/generated/types.js';
import type { Cluster, Followers, Index } from '../../../cluster/cluster.js';
import { keyOf, oncePer, RecentlyUsed } from '../../../cluster/memo.js';
import type { NodeIndex } from '../../../cluster/nodes.js';
import { allocate, type Outcome, STEP_LIMIT } from './allocator.js';
import { type Diagnosis, diagnose } from './diagnosis.js';
import { Inventory, type NodeSupply } from './inventory.js';
import { type Alternatives, readRequests } from './requests.js';

/** After so many searches that ran out, the next ones get a hundredth of the steps, lest 5,000 nodes take minutes. */
const PATIENCE = 10;

interface Answer {
  readonly version: number;
  readonly outcome: Outcome;
  diagnosis?: Diagnosis;
}

/** Some claims that must be met together. */
export class Problem {
  /** Never used again in this cluster, so it can key a column. */
  readonly id: number;
  readonly #requests: readonly Alternatives[];
  readonly #inventory: Inventory;
  readonly #answers = new WeakMap<NodeSupply, Answer>();
  #undecided = 0;

  constructor(id: number, requests: readonly Alternatives[], inventory: Inventory) {
    this.id = id;
    this.#requests = requests;
    this.#inventory = inventory;
  }

  outcomeOn(node: NodeIndex): Outcome {
    return this.#answerOn(node).outcome;
  }

  /** Why the outcome on a node is a refusal. */
  diagnosisOn(node: NodeIndex): Diagnosis {
    return (this.#answerOn(node).diagnosis ??= diagnose(this.#requests, this.#inventory.supplyOf(node)));
  }

  #answerOn(node: NodeIndex): Answer {
    const supply = this.#inventory.supplyOf(node);
    const known = this.#answers.get(supply);
    if (known?.version === supply.version) return known;
    const outcome = allocate(
      this.#requests,
      supply,
      this.#undecided < PATIENCE ? STEP_LIMIT : STEP_LIMIT / 100,
    );
    if (outcome.kind === 'undecided') this.#undecided++;
    const answer = { version: supply.version, outcome };
    this.#answers.set(supply, answer);
    return answer;
  }
}

export class Problems implements Index {
  readonly follows: Followers = {};
  readonly #inventory: Inventory;
  readonly #known = new RecentlyUsed<Problem>(256);
  readonly #numbers = new RecentlyUsed<number>(1024);
  /** Stands for a spec's content in a key, which would otherwise be long to hash for every pod. */
  readonly #numberOf = oncePer((spec: ResourceClaimSpec) =>
    this.#numbers.get(keyOf(spec), () => this.#made++),
  );
  #made = 0;

  constructor(cluster: Cluster) {
    this.#inventory = cluster.index(Inventory);
  }

  of(specs: readonly ResourceClaimSpec[]): Problem {
    const inventory = this.#inventory;
    return this.#known.get(
      `${inventory.rulesVersion} ${specs.map((spec) => this.#numberOf(spec)).join()}`,
      () => new Problem(this.#made++, readRequests(specs, inventory.classNamed), inventory),
    );
  }
}
