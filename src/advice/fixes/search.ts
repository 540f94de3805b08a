/** Tries proposals, the least invasive first, and builds on those that help without being enough. */
import { isDeepStrictEqual } from 'node:util';
import { proposalsFor } from './proposers/index.js';
import { type Edit, type Proposal, type Remedy, WEIGHT } from './remedy.js';
import { situationOf } from './situation.js';
import { attempt, type Depth, type Scenario, type Trial } from './trial.js';
import { isAbout, isNearer, isStuck, openTroubles, type Trouble } from './trouble.js';

const MOST_REMEDIES = 5;
const MOST_TRIALS_FOR_ONE = 120;
/** What it adds to a repair's weight that `kubectl apply` can't make it. */
const BY_HAND = 15;

/** The simulations that all the searches of one plan have left. */
export interface Budget {
  left: number;
}

export interface Repair {
  readonly remedies: readonly Remedy[];
  readonly edits: readonly Edit[];
  readonly trial: Trial;
  readonly weight: number;
  readonly isByHand: boolean;
}

/** Any other is offered only after one that is. */
export function isAcceptable({ weight }: Repair): boolean {
  return weight < WEIGHT.lastResort;
}

export interface Start {
  readonly goal: Trouble;
  readonly proposals: readonly Proposal[];
  /** All that is wrong without a repair. */
  readonly baseline: readonly Trouble[];
  /** Edits that every trial makes first. */
  readonly settled: readonly Edit[];
  /** Other workloads are still to be repaired with the room that is left. */
  readonly isSharing?: boolean;
}

interface Choice {
  readonly proposal: Proposal;
  readonly dose: number;
}

interface Outcome {
  readonly choices: readonly Choice[];
  readonly trial: Trial;
  readonly depth: Depth;
  /** The first trouble that is left, and what might mend it. */
  readonly open?: { readonly trouble: Trouble; readonly proposals: readonly Proposal[] };
}

/** One more proposal, for the trouble that some choices leave. */
interface Lead {
  readonly choices: readonly Choice[];
  readonly trouble: Trouble;
  readonly proposal: Proposal;
  readonly weight: number;
}

const remediesOf = (choices: readonly Choice[]): Remedy[] =>
  choices.map(({ proposal, dose }) => proposal.remedy(dose));
const topicsOf = (choices: readonly Choice[]): string[] => choices.map(({ proposal }) => proposal.topic);
const familiesOf = (choices: readonly Choice[]): string[] =>
  choices.map(({ proposal }) => proposal.family ?? proposal.topic);
const weightOf = (remedies: readonly Remedy[]): number =>
  remedies.reduce((sum, { weight }) => sum + weight, 0);
const works = (outcome: Outcome | undefined): outcome is Outcome & { open: undefined } =>
  outcome !== undefined && !outcome.open;
const byWeight = (a: { weight: number }, b: { weight: number }): number => a.weight - b.weight;

export class Search {
  readonly #scenario: Scenario;
  readonly #start: Start;
  readonly #budget: Budget;
  readonly #leads: Lead[] = [];
  /** Proven, and waiting for the lighter leads to be tried. */
  readonly #repairs: Repair[] = [];
  readonly #queued = new Set<string>();
  /** The families in each repair found. Adding to them would only make it worse. */
  readonly #sufficient: string[][] = [];
  readonly #found: (readonly Edit[])[] = [];
  #trials = 0;

  constructor(scenario: Scenario, start: Start, budget: Budget) {
    this.#scenario = scenario;
    this.#start = start;
    this.#budget = budget;
    this.#queue([], start.goal, start.proposals);
  }

  /** Once `next` has no more to give: whether that is for lack of simulations. */
  get isCutShort(): boolean {
    return this.#leads.length > 0;
  }

  /** The least invasive repair that it hasn't given yet. */
  next(): Repair | undefined {
    for (;;) {
      const [[lead], [repair]] = [this.#leads, this.#repairs];
      const isSpent = this.#budget.left <= 0 || this.#trials >= MOST_TRIALS_FOR_ONE;
      if (!lead || isSpent || (repair && repair.weight <= lead.weight)) return this.#repairs.shift();
      this.#follow(this.#leads.shift()!);
    }
  }

  #queue(choices: readonly Choice[], trouble: Trouble, proposals: readonly Proposal[]): void {
    const [topics, weight] = [topicsOf(choices), weightOf(remediesOf(choices))];
    if (choices.length >= MOST_REMEDIES || weight >= WEIGHT.lastResort) return;
    for (const proposal of proposals) {
      const key = [...topics, proposal.topic].sort().join('\n');
      if (topics.includes(proposal.topic) || this.#queued.has(key)) continue;
      if (this.#start.isSharing && proposal.takesAllRoom) continue;
      this.#queued.add(key);
      this.#leads.push({ choices, trouble, proposal, weight: weight + proposal.remedy(1).weight });
    }
    this.#leads.sort(byWeight);
  }

  #follow(lead: Lead): void {
    const { choices, trouble, proposal } = lead;
    // Whoever has a fix to take has little use for a more tangled one.
    const isTangled =
      choices.length > 0 && choices.length + this.#sufficient.length > 2 && this.#sufficient.length > 0;
    if (isTangled || this.#isCovered([...choices, { proposal, dose: 1 }])) return;

    const least = this.#try([...choices, { proposal, dose: 1 }], 'full');
    // Only a first fix may overdraw the budget to find its dose.
    const isTooDear = this.#found.length > 0 && this.#budget.left < Math.log2(proposal.doses);
    if (isTooDear && !works(least)) return;
    let outcome = this.#dosed(least, lead, isStuck(this.#start.goal) ? 'quick' : 'full');
    if (works(outcome) && outcome.depth === 'quick') {
      const proof = this.#try(outcome.choices, 'full');
      outcome = works(proof) ? proof : this.#dosed(least, lead, 'full');
    }
    if (works(outcome)) this.#keep(outcome);
    else if (outcome?.open && isNearer(outcome.open.trouble, trouble))
      this.#queue(outcome.choices, outcome.open.trouble, outcome.open.proposals);
  }

  #isCovered(choices: readonly Choice[]): boolean {
    const families = familiesOf(choices);
    return this.#sufficient.some((enough) => enough.every((family) => families.includes(family)));
  }

  /** The least of everything that works or, if nothing does, what the full dose does. */
  #dosed(least: Outcome | undefined, { choices, proposal }: Lead, depth: Depth): Outcome | undefined {
    let best = least;
    if (!works(best) && proposal.doses > 1) {
      best = this.#try([...choices, { proposal, dose: proposal.doses }], depth);
      if (works(best)) best = this.#bisected(best, choices.length, 1, depth);
    }
    // The earlier choices were made at full dose, and before it was known what the last would do.
    for (let index = choices.length - 1; index >= 0 && works(best); index--) {
      const without = this.#try(best.choices.toSpliced(index, 1), depth);
      best = works(without) ? without : this.#bisected(best, index, 0, depth);
    }
    return best;
  }

  /** For one choice, the least dose between one that is too little and its own. */
  #bisected(working: Outcome, index: number, tooLittle: number, depth: Depth): Outcome {
    const { proposal, dose } = working.choices[index]!;
    if (dose - tooLittle <= 1) return working;
    const middle = (tooLittle + dose) >> 1;
    const outcome = this.#try(working.choices.with(index, { proposal, dose: middle }), depth);
    return works(outcome)
      ? this.#bisected(outcome, index, tooLittle, depth)
      : this.#bisected(working, index, middle, depth);
  }

  #keep({ choices, trial }: Outcome): void {
    if (this.#isCovered(choices)) return;
    this.#sufficient.push(familiesOf(choices));
    const remedies = remediesOf(choices);
    const edits = remedies.flatMap((remedy) => remedy.edits);
    if (this.#found.some((other) => isDeepStrictEqual(other, edits))) return;
    this.#found.push(edits);
    const isByHand = trial.recreated.length > 0 || edits.some(({ kind }) => kind === 'delete');
    const weight = weightOf(remedies) + (isByHand ? BY_HAND : 0);
    this.#repairs.push({ remedies, edits, trial, isByHand, weight });
    this.#repairs.sort(byWeight);
  }

  #try(choices: readonly Choice[], depth: Depth): Outcome | undefined {
    this.#budget.left--;
    this.#trials++;
    const { goal, baseline, settled } = this.#start;
    const { cluster } = this.#scenario;
    const edits = [...settled, ...remediesOf(choices).flatMap((remedy) => remedy.edits)];
    return attempt(edits, this.#scenario, depth, (trial): Outcome => {
      const [trouble] = openTroubles(trial.plan, goal, baseline);
      if (!trouble) return { choices, trial, depth };
      const situation = situationOf(trouble, !isAbout(trouble, goal.object), { cluster, ...trial });
      return { choices, trial, depth, open: { trouble, proposals: proposalsFor(situation) } };
    });
  }
}
