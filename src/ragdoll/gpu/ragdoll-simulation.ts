import type { UniformBlock } from '../../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../../gpu/crowd-gpu.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import { FRAME_WGSL } from '../../gpu/shader-library.js';
import { NOT_AWAKE } from '../doll.js';
import type { Dolls } from '../dolls.js';
import type { Impulse } from '../solver/impulses.js';
import type { Solver } from '../solver/solver.js';
import { Captures } from './captures.js';
import { Fetches } from './fetches.js';
import type { RagdollKernels } from './kernels.js';
import type { RagdollBuffers } from './ragdoll-buffers.js';

/** The ragdolls' part of the simulate step, on one device: capture, solve, publish and report. */
export class RagdollSimulation {
  readonly captures: Captures;
  private readonly fetches: Fetches;
  private readonly frame: UniformBlock;
  private readonly bindings: Bindings;
  private hasMemory = false;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly dolls: Dolls,
    private readonly buffers: RagdollBuffers,
    private readonly kernels: RagdollKernels,
    private readonly solver: Solver,
  ) {
    this.captures = new Captures(gpu, kernels.capture, buffers.bindings);
    this.fetches = new Fetches(gpu.context, dolls, buffers);
    this.frame = gpu.context.uniforms.create(FRAME_WGSL, 'Frame');
    this.bindings = { ...buffers.bindings, frame: this.frame };
  }

  /**
   * Captures the poses of the ragdolls that wait to begin, and begins them.
   *
   * @param lead Seconds of the present update that have passed already.
   */
  beginStarting(lead: number): void {
    const { dolls } = this;
    if (dolls.starting.size === 0) return;
    const admitted = dolls.admitStarting();
    if (this.withUploaded(() => this.captures.begin(admitted, lead))) {
      for (const doll of admitted) dolls.begin(doll);
    } else for (const doll of admitted) dolls.restart(doll);
  }

  /** Gives the ragdolls that follow the animation their targets for the end of an update. */
  followAnimation(seconds: number): void {
    const { awake, starting } = this.dolls;
    const followers = [...awake.dolls].filter((doll) => doll.followsAnimation && !starting.has(doll));
    if (followers.length > 0) this.withUploaded(() => this.captures.follow(followers, seconds));
  }

  /** Also frees the memory of a pool that has no rows. */
  hasWork(): boolean {
    const { awake, settling } = this.dolls;
    const hasWork = awake.end > 0 || settling.size > 0;
    if (!hasWork && this.hasMemory) for (const part of [this.captures, this.fetches]) part.release();
    this.hasMemory = hasWork;
    this.buffers.releaseIfIdle();
    return hasWork;
  }

  encode(commands: Commands, seconds: number): void {
    const { gpu, bindings } = this;
    const { end } = this.dolls.awake;
    if (!this.hasMemory || !gpu.isUploaded) return;
    gpu.guard.run('ragdolls', () => {
      this.frame.copy(gpu.frame).set({ dt: Math.min(seconds, 1e30) });
      if (end > 0) this.solver.encode(commands, end, bindings, this.takeImpulses());
      commands.dispatch('ragdoll publish', this.kernels.publish, end, bindings);
      this.moveCharacters(commands);
      this.fetches.encodeUpdate(commands);
    });
  }

  /** Writes the falling characters' transforms. Any upload may have replaced them with the CPU's older ones. */
  moveCharacters(commands: Commands): void {
    const { gpu, dolls } = this;
    if (dolls.transforms.count === 0) return;
    this.frame.set({
      now: dolls.crowd.controller.clock.stamp,
      characterCount: dolls.crowd.controller.ids.slotCount,
    });
    for (const page of gpu.store.pages)
      commands.dispatch(
        'ragdoll publish',
        this.kernels.moveCharacters,
        dolls.poses.end,
        page.bindings,
        this.bindings,
      );
  }

  /** Resolves when the CPU has the present pose and position of every ragdoll. */
  async fetchAll(): Promise<void> {
    const { awake, settling, crowd } = this.dolls;
    if (awake.end > 0 || settling.size > 0)
      crowd.engine.frameLoop.upload((commands) => this.gpu.isUploaded && this.fetches.encodeAll(commands));
    await this.fetches.arrived;
  }

  /** Resolves when the CPU has the present position of every ragdoll. */
  async fetchReports(): Promise<void> {
    const { awake, crowd } = this.dolls;
    if (awake.end > 0)
      crowd.engine.frameLoop.upload((commands) => this.gpu.isUploaded && this.fetches.fetchReports(commands));
    await this.fetches.arrived;
  }

  destroy(): void {
    for (const part of [this.captures, this.fetches, this.frame, this.solver]) part.destroy();
    if (!this.dolls.crowd.poser.isDestroyed) this.dolls.restartAll();
  }

  /** Returns whether the work could be done. */
  private withUploaded(work: () => void): boolean {
    const { gpu } = this;
    this.dolls.crowd.engine.frameLoop.upload();
    return gpu.isUploaded && gpu.guard.run('ragdoll capture', work);
  }

  private takeImpulses(): Impulse[] {
    const { pushed } = this.dolls;
    const impulses: Impulse[] = [];
    for (const doll of pushed) {
      const { awakeRow, pushes } = doll;
      if (awakeRow === NOT_AWAKE && !doll.isAsleep) continue;
      for (const push of pushes.splice(0)) if (!doll.isAsleep) impulses.push({ ...push, awakeRow });
      pushed.delete(doll);
    }
    return impulses;
  }
}
