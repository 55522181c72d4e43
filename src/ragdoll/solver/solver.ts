import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import { OwnBuffers } from '../../gpu/buffers/own-buffers.js';
import { USAGE } from '../../gpu/buffers/memory.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Kernel } from '../../gpu/passes/kernel.js';
import { packImpulses, type Impulse } from './impulses.js';
import type { Physics } from './physics.js';

/** The GPU's half of the solver: it steps a crowd's awake ragdolls. */
export class Solver {
  private readonly settings: { readonly buffer: GPUBuffer };
  private readonly colliders: GrowingBuffer;
  private readonly impulses: GrowingBuffer;
  private readonly own: Bindings;
  private readonly groundBuffers: OwnBuffers;
  private version = -1;

  constructor(
    private readonly context: GpuContext,
    private readonly physics: Physics,
    private readonly stepKernel: Kernel,
    private readonly impulseKernel: Kernel,
  ) {
    const { memory } = context;
    this.settings = { buffer: memory.createFilled('ragdoll physics', physics.settings.words, USAGE.uniform) };
    this.colliders = new GrowingBuffer(memory, 'ragdoll colliders');
    this.impulses = new GrowingBuffer(memory, 'ragdoll impulses');
    this.own = { settings: this.settings, colliders: this.colliders, impulses: this.impulses };
    this.groundBuffers = new OwnBuffers(memory);
  }

  /**
   * Applies the impulses, and then steps each ragdoll up to the crowd's time. Call once in each update.
   *
   * @param bindings `frame`, `ragdollModel`, `ragdollControls` and `ragdollStates`.
   */
  encode(commands: Commands, rowCount: number, bindings: Bindings, impulses: readonly Impulse[]): void {
    if (rowCount === 0) return;
    this.uploadChanges();
    if (impulses.length > 0) {
      this.upload(this.impulses, packImpulses(impulses, this.physics.masses.mass));
      commands.dispatch('ragdolls', this.impulseKernel, impulses.length, bindings, this.own);
    }
    const { ground, userWgsl } = this.physics;
    const [given = {}] = [ground.buffers?.(this.context.device)].flat();
    const hasUserBuffer = this.groundBuffers.fill(given);
    const all = this.groundBuffers.bindingsFor(bindings, (own) =>
      userWgsl.bindings({ ...bindings, ...this.own }, own),
    );
    const record = (): void => commands.dispatch('ragdolls', this.stepKernel, rowCount, all);
    if (hasUserBuffer) commands.isolate(record);
    else record();
  }

  destroy(): void {
    this.context.memory.retire(this.settings.buffer);
    this.colliders.destroy();
    this.impulses.destroy();
    this.groundBuffers.destroy();
  }

  private uploadChanges(): void {
    const { physics } = this;
    if (this.version === physics.version) return;
    this.version = physics.version;
    this.context.memory.write(this.settings.buffer, 0, physics.settings.words);
    this.upload(this.colliders, physics.colliders);
  }

  private upload(to: GrowingBuffer, data: Uint32Array<ArrayBuffer> | Float32Array<ArrayBuffer>): void {
    to.reserve(grownCapacity(to.buffer.size, data.byteLength));
    this.context.memory.write(to.buffer, 0, data);
  }
}
