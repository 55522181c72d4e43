import type { GpuContext } from '../context.js';
import { PassRecorder, type PassTimer } from '../pass-recorder.js';

/**
 * The commands of one pose. WebGPU drops a whole submission if one of its buffers is destroyed or unsuitable, and no
 * call tells that beforehand. So a crowd that binds a user's buffer is submitted alone, and all others go together.
 */
export class PoseCommands {
  private readonly recorders: PassRecorder[] = [];

  /** @param callersEncoder If there is one, it gets all the commands, and the caller submits it. */
  constructor(
    private readonly context: GpuContext,
    private readonly callersEncoder: GPUCommandEncoder | undefined,
    private readonly timer: PassTimer | undefined,
  ) {}

  /** Where the next crowd records its passes. */
  nextRecorder(mayBindUserBuffer: boolean): PassRecorder {
    const last = this.recorders.at(-1);
    if (last && (this.callersEncoder || !(mayBindUserBuffer || last.bindsUserBuffer))) return last;
    const encoder =
      this.callersEncoder ?? this.context.device.createCommandEncoder({ label: 'phalanx pose' });
    const recorder = new PassRecorder(encoder, this.timer);
    this.recorders.push(recorder);
    return recorder;
  }

  /** Submits the waiting uploads, and then the commands in the order in which they were recorded. */
  submit(): void {
    const { scatter, device } = this.context;
    const together: GPUCommandBuffer[] = [];
    for (const recorder of this.recorders) {
      const encoder = recorder.end();
      if (encoder === this.callersEncoder) continue;
      if (recorder.bindsUserBuffer) {
        scatter.submit(together.splice(0));
        device.queue.submit([encoder.finish()]);
      } else together.push(encoder.finish());
    }
    scatter.submit(together);
  }
}
