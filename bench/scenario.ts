/** What a scenario is given. It runs in a page, and destroys whatever it makes. */
export interface BenchContext {
  /** Default limits, with 'timestamp-query' where the adapter has it. */
  readonly device: GPUDevice;
  /** The URL of a corpus file such as 'kaykit/Knight.glb', or undefined where it is absent. */
  readonly corpusFile: (path: string) => string | undefined;
}

export interface BenchResult {
  /** The scenario's one headline figure. */
  readonly ratio: number;
  /** What it was made of. Each key ends in its unit, such as `phalanxNsPerJoint`. */
  readonly figures: Readonly<Record<string, number>>;
  /** Whatever a reader must know to trust it, such as a fallback that was used. */
  readonly notes?: readonly string[];
}

/** The default export of each file in scenarios/. The file's name is the scenario's. */
export interface Scenario {
  /** What `ratio` compares, in a few words. */
  readonly measures: string;
  readonly target?: { readonly atLeast: number } | { readonly atMost: number };
  run(context: BenchContext): Promise<BenchResult>;
}
