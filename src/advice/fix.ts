/** A repair, offered only after the whole plan was simulated again with it. */

export interface Fix {
  /** What to change, as in `maxSurge: 0, maxUnavailable: 1`. */
  readonly title: string;
  /** What happens then and what it costs, as in `finishes; at least 1 of 2 stays ready`. */
  readonly outcome: string;
  /** Where in the manifests, as in `llm.yaml:9`. */
  readonly location?: string;
  /** A unified diff of the objects that it changes or adds. */
  readonly diff: string;
  /** What to do, in order, where `kubectl apply` alone can't make it. Otherwise empty. */
  readonly steps: readonly string[];
}

export interface Advice {
  /** The least invasive first. */
  readonly fixes: readonly Fix[];
  /** What is missing, where no fix works. */
  readonly missing?: string;
}
