/** What a scenario is given. It destroys whatever it makes. */
export interface BenchContext {
  /** Default limits, with 'timestamp-query' where the adapter has it. */
  readonly device: GPUDevice;
  /** The number of characters. 0 for a scenario without `counts`. */
  readonly count: number;
  /** The URL or path of a corpus file such as 'kaykit/Knight.glb', or undefined where it is absent. */
  readonly corpusFile: (path: string) => string | undefined;
}

/** One row of the benchmark's table. */
export interface Measurement {
  /** Phalanx's time. Absent where a size is measured. */
  readonly ms?: number;
  /** The time that `ms` is compared with: a peer's, or Phalanx's own on lighter work. */
  readonly baselineMs?: number;
  readonly ratio?: number;
}

export interface BenchResult extends Measurement {
  /** More rows, by how their conditions differ from those of the first. */
  readonly variants?: Readonly<Record<string, Measurement>>;
  /** Details. Each key ends in its unit, such as `phalanxNsPerJoint`. */
  readonly figures: Readonly<Record<string, number>>;
  /** GPU milliseconds by pass, from timestamp queries. */
  readonly gpuMs?: Readonly<Record<string, number>>;
  /** Whatever a reader must know to trust the result, such as a fallback that was used. */
  readonly notes?: readonly string[];
}

/** The default export of each file in scenarios/. The file's name is the scenario's. */
export interface Scenario {
  /** The work, and what it is compared with, in a few words. */
  readonly measures: string;
  /** For `ratio`, at the first of `counts`. */
  readonly target?: { readonly atLeast: number } | { readonly atMost: number };
  /** Numbers of characters, rising. The first is the default, and the hardware archive runs them all. */
  readonly counts?: readonly number[];
  /** Without a page, or without any of these corpus files, the scenario is skipped. */
  readonly needs?: { readonly browser?: boolean; readonly corpus?: readonly string[] };
  run(context: BenchContext): Promise<BenchResult>;
}
