import { IndexPool } from '../common/index-pool.js';
import type { ListenerFailure } from '../control/events/listeners.js';
import { Updater } from '../control/updater.js';
import type { GpuContext } from '../gpu/context.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { encodePose } from '../gpu/frame-passes.js';
import { Commands, type CommandOptions } from '../gpu/passes/commands.js';
import type { ViewInput } from '../gpu/views.js';
import type { AttachmentCode } from './crowd-code.js';
import type { Crowd } from './crowd.js';

/** What the frame needs of src/simulation, which only the features that simulate something download. */
export interface SimulationStep {
  /** For work that needs the crowds as they are between two updates. */
  beforeAdvance(): void;
  /** For the events that have come back from the GPU. Returns a listener's first error. */
  callListeners(): ListenerFailure | undefined;
  /** Adds `dt` seconds. Returns whether there is anything to simulate. */
  advance(dt: number): boolean;
  /** Records the work of those seconds, and a report of its results to the CPU. */
  encode(commands: Commands): void;
  /** Resolves once the CPU knows where every simulated character is. */
  sync(): Promise<void>;
}

/** An engine's crowds, and the three steps of a frame: advance, simulate and pose. `Engine.update` calls them in turn. */
export class FrameLoop {
  /** In the order in which they were made. */
  readonly crowds = new Set<Crowd>();
  /** The rows of the engine's socket table. */
  readonly sockets = new IndexPool();
  /** Undefined until the engine's second crowd. */
  attachmentCode: AttachmentCode | undefined;
  /** Undefined while there is no device. */
  context: GpuContext | undefined;
  /** Undefined while nothing is simulated. */
  simulation: SimulationStep | undefined;
  /** Whether a renderer has yet to ask for the pose that the last `update` left to it. */
  isPoseDeferred = false;
  private readonly deferrals = new Set<object>();
  private readonly updater = new Updater();

  /** Whether some renderer calls `pose` itself. */
  get defersPosing(): boolean {
    return this.deferrals.size > 0;
  }

  /** See `CrowdDrawing.deferPosing`. */
  deferPosing(): () => void {
    const token = {};
    this.deferrals.add(token);
    return () => void this.deferrals.delete(token);
  }

  /** On the CPU: graphs, events and root motion of all crowds, and then the listeners. Returns a listener's first error. */
  advance(operation: string, dt: number): ListenerFailure | undefined {
    this.simulation?.beforeAdvance();
    const controllers = Array.from(this.crowds, ({ controller }) => controller);
    const failure = this.updater.advance(operation, controllers, dt);
    const laterFailure = this.simulation?.callListeners();
    return failure ?? laterFailure;
  }

  /** On the GPU: moves every simulated character on by `dt`, visible or not. */
  simulate(dt: number): void {
    const { simulation } = this;
    // An engine that advances and never poses must free its buffers too.
    const memory = this.context?.memory;
    memory?.destroyRetired(memory.unposed);
    if (simulation?.advance(dt)) this.upload((commands) => simulation.encode(commands));
  }

  /** On the GPU: cull, blend, modify, and fill the palette. It changes no simulation, so it can be repeated or skipped. */
  pose(views: readonly ViewInput[], options: CommandOptions): void {
    const { context } = this;
    if (!context) return;
    context.freeRetired();
    context.views.set(views);
    for (const { controller } of this.crowds) controller.tickRate.setViewpoints(context.views.eyes);
    this.record(context, { ...options, isPose: true }, (commands) => {
      const ready: CrowdGpu[] = [];
      for (const { poser } of this.crowds)
        if (poser.preparePose(views.length)) ready.push(poser.gpu as CrowdGpu);
      encodePose(commands, ready);
    });
    context.memory.unposed.clear();
    this.isPoseDeferred = false;
  }

  /** Sends every crowd's pending changes to the GPU, without posing. `encode` can add work that needs them. */
  upload(encode: (commands: Commands) => void = () => undefined): void {
    if (this.context) this.record(this.context, {}, encode);
  }

  /** Uploads what has changed, lets `encode` add its work, and submits both together. */
  private record(context: GpuContext, options: CommandOptions, encode: (commands: Commands) => void): void {
    const commands = new Commands(context, options);
    try {
      for (const { poser } of this.crowds) poser.updateDrivenTargets();
      // One crowd's new clips may move the tables that another reads, so all are loaded before any address is uploaded.
      for (const { poser } of this.crowds) poser.flushAndLoadClips();
      context.sockets?.resize(this.sockets.end);
      for (const { poser } of this.crowds) poser.upload(commands);
      encode(commands);
    } finally {
      commands.submit();
    }
  }
}
