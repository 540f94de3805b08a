/** Tries proposals, the least invasive first, and builds on those that help without being enough. */
import { proposalsFor } from './proposers/index.js';
import { type Edit, type Proposal, type Remedy, WEIGHT } from './remedy.js';
import { situationOf } from './situation.js';
import { attempt, type Scenario, type Trial } from './trial.js';
import { isAbout, isNearer, openTroubles, type Trouble } from './trouble.js';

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
}

interface Choice {
  readonly proposal: Proposal;
  readonly dose: number;
}

interface Outcome {
  readonly choices: readonly Choice[];
  readonly trial: Trial;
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
  /** The topics of each repair found. Adding to them would only make it worse. */
  readonly #sufficient: string[][] = [];
  #trials = 0;
  #isCutShort = false;

  constructor(scenario: Scenario, start: Start, budget: Budget) {
    this.#scenario = scenario;
    this.#start = start;
    this.#budget = budget;
    this.#queue([], start.goal, start.proposals);
  }

  /** Whether it left a lead untried for lack of simulations. */
  get isCutShort(): boolean {
    return this.#isCutShort;
  }

  /** The least invasive repair that it hasn't given yet. */
  next(): Repair | undefined {
    for (;;) {
      const [[lead], [repair]] = [this.#leads, this.#repairs];
      if (!lead || this.#isCutShort || (repair && repair.weight <= lead.weight)) return this.#repairs.shift();
      this.#follow(this.#leads.shift()!);
    }
  }

  #queue(choices: readonly Choice[], trouble: Trouble, proposals: readonly Proposal[]): void {
    const [topics, weight] = [topicsOf(choices), weightOf(remediesOf(choices))];
    if (choices.length >= MOST_REMEDIES || weight >= WEIGHT.lastResort) return;
    for (const proposal of proposals) {
      const key = [...topics, proposal.topic].sort().join('\n');
      if (topics.includes(proposal.topic) || this.#queued.has(key)) continue;
      this.#queued.add(key);
      this.#leads.push({ choices, trouble, proposal, weight: weight + proposal.remedy(1).weight });
    }
    this.#leads.sort(byWeight);
  }

  #follow({ choices, trouble, proposal }: Lead): void {
    const taking = (dose: number): Choice[] => [...choices, { proposal, dose }];
    // With two fixes to choose from, nobody wants a third that changes several things.
    if (this.#isCovered(taking(1)) || (choices.length > 0 && this.#sufficient.length > 1)) return;
    let outcome = this.#try(taking(1));
    if (!works(outcome) && proposal.doses > 1) {
      outcome = this.#try(taking(proposal.doses));
      if (works(outcome)) outcome = this.#withLeastDose(outcome, choices.length, 1);
    }
    if (works(outcome)) this.#keep(this.#trimmed(outcome));
    else if (outcome?.open && isNearer(outcome.open.trouble, trouble))
      this.#queue(outcome.choices, outcome.open.trouble, outcome.open.proposals);
  }

  #isCovered(choices: readonly Choice[]): boolean {
    const topics = topicsOf(choices);
    return this.#sufficient.some((enough) => enough.every((topic) => topics.includes(topic)));
  }

  /** Bisects between a dose that is too little and the outcome's own. */
  #withLeastDose(working: Outcome, index: number, tooLittle: number): Outcome {
    const { proposal, dose } = working.choices[index]!;
    if (dose - tooLittle <= 1) return working;
    const middle = (tooLittle + dose) >> 1;
    const outcome = this.#try(working.choices.with(index, { proposal, dose: middle }));
    return works(outcome)
      ? this.#withLeastDose(outcome, index, tooLittle)
      : this.#withLeastDose(working, index, middle);
  }

  /** The earlier choices were made at full dose, and before it was known what the last would do. */
  #trimmed(working: Outcome): Outcome {
    let best = working;
    for (let index = working.choices.length - 2; index >= 0; index--) {
      const without = this.#try(best.choices.toSpliced(index, 1));
      best = works(without) ? without : this.#withLeastDose(best, index, 0);
    }
    return best;
  }

  #keep({ choices, trial }: Outcome): void {
    if (this.#isCovered(choices)) return;
    this.#sufficient.push(topicsOf(choices));
    const remedies = remediesOf(choices);
    const isByHand =
      trial.recreated.length > 0 || remedies.some(({ edits }) => edits.some(({ kind }) => kind === 'delete'));
    this.#repairs.push({ remedies, trial, isByHand, weight: weightOf(remedies) + (isByHand ? BY_HAND : 0) });
    this.#repairs.sort(byWeight);
  }

  #try(choices: readonly Choice[]): Outcome | undefined {
    this.#isCutShort ||= this.#budget.left <= 0 || this.#trials >= MOST_TRIALS_FOR_ONE;
    if (this.#isCutShort) return undefined;
    this.#budget.left--;
    this.#trials++;
    const { goal, baseline, settled } = this.#start;
    const { cluster } = this.#scenario;
    const edits = [...settled, ...remediesOf(choices).flatMap((remedy) => remedy.edits)];
    return attempt(edits, this.#scenario, (trial): Outcome => {
      const [trouble] = openTroubles(trial.plan, goal, baseline);
      if (!trouble) return { choices, trial };
      const situation = situationOf(trouble, !isAbout(trouble, goal.object), { cluster, ...trial });
      return { choices, trial, open: { trouble, proposals: proposalsFor(situation) } };
    });
  }
}
