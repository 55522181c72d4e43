import type { ListenerFailure } from '../control/events/listeners.js';
import { Updater } from '../control/updater.js';
import type { GpuContext } from '../gpu/context.js';
import type { PassTimer } from '../gpu/pass-recorder.js';
import { PoseCommands } from '../gpu/passes/commands.js';
import type { ViewInput } from '../gpu/views.js';
import type { Poser, PoserHost } from './poser.js';

/** An engine's crowds, and the order in which a frame's work is done on them. */
export class CrowdSet implements PoserHost {
  readonly posers = new Set<Poser>();
  isPoseDeferred = false;
  private readonly deferrals = new Set<object>();
  private readonly updater = new Updater();

  get defersPosing(): boolean {
    return this.deferrals.size > 0;
  }

  deferPosing(): () => void {
    const token = {};
    this.deferrals.add(token);
    return () => void this.deferrals.delete(token);
  }

  remove(poser: Poser): void {
    this.posers.delete(poser);
  }

  /** Returns the first error that a listener threw. */
  advance(operation: string, dt: number): ListenerFailure | undefined {
    const controllers = Array.from(this.posers, ({ controller }) => controller);
    return this.updater.advance(operation, controllers, dt);
  }

  upload(): void {
    try {
      this.stageChanges();
    } finally {
      for (const { gpu } of this.posers) gpu?.context.scatter.submit();
    }
  }

  /** @param encoder The caller's. Without one, the pose is submitted. */
  pose(
    context: GpuContext,
    views: readonly ViewInput[],
    encoder: GPUCommandEncoder | undefined,
    timer: PassTimer | undefined,
  ): void {
    context.memory.destroyRetired();
    context.views.set(views);
    for (const { controller } of this.posers) controller.setViewpoints(context.views.eyes);
    const commands = new PoseCommands(context, encoder, timer);
    try {
      this.stageChanges();
      const carriersFirst = [...this.posers].sort((a, b) => a.plan.links.depth - b.plan.links.depth);
      for (const poser of carriersFirst)
        poser.encode(commands.nextRecorder(poser.plan.stage?.mayBindUserBuffer ?? false), views.length);
    } finally {
      commands.submit();
    }
    this.isPoseDeferred = false;
    // A readback may come before the caller submits, so it cannot copy from the palettes.
    if (encoder) for (const { gpu } of this.posers) if (gpu) gpu.isPaletteComplete = false;
  }

  private stageChanges(): void {
    for (const poser of this.posers) poser.updateDrivers();
    // One crowd's new clips may move the tables that another reads, so all are placed before any is addressed.
    for (const poser of this.posers) poser.loadClips();
    for (const poser of this.posers) poser.upload();
  }
}
