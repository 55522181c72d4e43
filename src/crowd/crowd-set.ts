import type { ListenerFailure } from '../control/events/listeners.js';
import { Updater } from '../control/updater.js';
import type { GpuContext } from '../gpu/context.js';
import { PassRecorder, type PassTimer } from '../gpu/pass-recorder.js';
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
    for (const { controller } of this.posers) controller.warnOnFirstPlay();
    const crowds = Array.from(this.posers, ({ controller }) => controller.core);
    return this.updater.advance(operation, crowds, dt);
  }

  upload(): void {
    try {
      this.stageChanges();
    } finally {
      for (const { gpu } of this.posers) gpu?.context.scatter.submit();
    }
  }

  /** Call `context.scatter.submit` afterwards. */
  pose(
    context: GpuContext,
    views: readonly ViewInput[],
    encoder: GPUCommandEncoder,
    timer: PassTimer | undefined,
  ): void {
    context.memory.destroyRetired();
    context.views.set(views);
    for (const { controller } of this.posers) controller.setViewpoints(context.views.eyes);
    this.stageChanges();
    const passes = new PassRecorder(encoder, timer);
    try {
      const carriersFirst = [...this.posers].sort((a, b) => a.plan.links.depth - b.plan.links.depth);
      for (const poser of carriersFirst) poser.encode(passes, views.length);
    } finally {
      passes.end();
    }
    this.isPoseDeferred = false;
  }

  /** For a pose that the caller submits: a readback may come first, so it cannot copy from the palettes. */
  distrustPalettes(): void {
    for (const { gpu } of this.posers) if (gpu) gpu.isPaletteComplete = false;
  }

  private stageChanges(): void {
    for (const poser of this.posers) poser.updateDrivers();
    // One crowd's new clips may move the tables that another reads, so all are placed before any is addressed.
    for (const poser of this.posers) poser.loadClips();
    for (const poser of this.posers) poser.upload();
  }
}
