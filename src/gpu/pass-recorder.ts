/** Gives out the timestamp queries for one labelled pass. */
export type PassTimer = (label: string) => GPUComputePassTimestampWrites | undefined;

/** Hands out compute passes on one encoder: a single one for all work, or when timing, one per label in turn. */
export class PassRecorder {
  /** Whether the commands use a buffer that Phalanx did not make: see `PoseCommands`. */
  bindsUserBuffer = false;
  private current: GPUComputePassEncoder | undefined;
  private label = '';

  constructor(
    readonly encoder: GPUCommandEncoder,
    private readonly timer?: PassTimer,
  ) {}

  /** @param label The name under which the work's time is reported. */
  pass(label: string): GPUComputePassEncoder {
    if (this.timer && label !== this.label) this.end();
    this.label = label;
    return (this.current ??= this.encoder.beginComputePass({
      label: `phalanx ${label}`,
      timestampWrites: this.timer?.(label),
    }));
  }

  /** Frees the encoder for copies, clears, or its owner. */
  end(): GPUCommandEncoder {
    this.current?.end();
    this.current = undefined;
    return this.encoder;
  }
}
