import type { GpuContext } from '../context.js';
import type { GpuTimer } from './gpu-timer.js';
import { joinBindings, type Bindings } from './bindings.js';
import { WORKGROUP_SIZE, type Kernel } from './kernel.js';

export interface CommandOptions {
  /** True for the pose that is drawn. */
  readonly isPose?: boolean;
  /** The user's encoder. It gets all the commands, and the user submits it. */
  readonly encoder?: GPUCommandEncoder;
  /** With a timer, each run of dispatches that share a label gets a compute pass of its own. */
  readonly timer?: GpuTimer;
}

/** Records GPU work into as few compute passes and submissions as it can. */
export class Commands {
  /** Called at the end of `submit`. */
  readonly afterSubmit: (() => void)[] = [];
  /** Each list is one submission. */
  private readonly submissions: GPUCommandBuffer[][] = [[]];
  private ownEncoder: GPUCommandEncoder | undefined = undefined;
  private computePass: GPUComputePassEncoder | undefined = undefined;
  private label = '';
  private kernel: Kernel | undefined = undefined;

  constructor(
    private readonly context: GpuContext,
    private readonly options: CommandOptions = {},
  ) {}

  get isPose(): boolean {
    return this.options.isPose ?? false;
  }

  /** True if the user submits the commands. They may then run after a later readback, or never. */
  get isSubmittedByUser(): boolean {
    return this.options.encoder !== undefined;
  }

  /** For copies and clears. Asking for it ends the current compute pass. */
  get encoder(): GPUCommandEncoder {
    this.endComputePass();
    return (
      this.options.encoder ??
      (this.ownEncoder ??= this.context.device.createCommandEncoder({ label: 'phalanx' }))
    );
  }

  /**
   * @param label The name under which the time is reported in `stats.gpuMs`.
   * @param invocations Their number, or a buffer that holds the numbers of workgroups.
   * @param moreBindings These win over `bindings`.
   */
  dispatch(
    label: string,
    kernel: Kernel,
    invocations: number | GPUBuffer,
    bindings: Bindings,
    moreBindings?: Bindings,
  ): void {
    if (invocations === 0) return;
    const bindGroup = kernel.bindGroup(moreBindings ? joinBindings(bindings, moreBindings) : bindings);
    const pass = this.computePassFor(label);
    if (kernel !== this.kernel) pass.setPipeline((this.kernel = kernel).pipeline);
    pass.setBindGroup(0, bindGroup);
    if (typeof invocations === 'number') pass.dispatchWorkgroups(Math.ceil(invocations / WORKGROUP_SIZE));
    else pass.dispatchWorkgroupsIndirect(invocations, 0);
  }

  /**
   * Gives the commands that `record` makes a submission of their own. This is for a buffer of the user's: WebGPU drops a
   * whole submission if one of its buffers is destroyed or unsuitable, and no call tells that beforehand.
   */
  isolate(record: () => void): void {
    this.startSubmission();
    record();
    this.startSubmission();
  }

  /** Submits the waiting uploads, and then the commands in the order in which they were recorded. */
  submit(): void {
    this.startSubmission();
    const [first, ...rest] = this.submissions;
    this.context.uniforms.upload();
    this.context.scatter.submit(first);
    for (const buffers of rest) if (buffers.length > 0) this.context.device.queue.submit(buffers);
    for (const callback of this.afterSubmit) callback();
  }

  private computePassFor(label: string): GPUComputePassEncoder {
    const { timer } = this.options;
    if (timer && label !== this.label) this.endComputePass();
    this.label = label;
    return (this.computePass ??= this.encoder.beginComputePass({
      label: timer ? `phalanx ${label}` : 'phalanx',
      timestampWrites: timer?.timePass(label),
    }));
  }

  private endComputePass(): void {
    this.computePass?.end();
    this.computePass = this.kernel = undefined;
  }

  private startSubmission(): void {
    this.endComputePass();
    if (this.ownEncoder) this.submissions[this.submissions.length - 1].push(this.ownEncoder.finish());
    this.ownEncoder = undefined;
    this.submissions.push([]);
  }
}
