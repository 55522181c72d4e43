import { checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { ListenerFailure } from '../control/events/listeners.js';
import type { RestoreOptions } from '../control/snapshot/resets.js';
import { GpuContext } from '../gpu/context.js';
import { GpuTimer } from '../gpu/passes/gpu-timer.js';
import { requestDevice, type RequestedDevice } from '../gpu/request-device.js';
import { checkViews, type ViewInput } from '../gpu/views.js';
import { loadCrowdCode } from './crowd-code.js';
import { copyCrowdOptions, sharesAtOnce, type CrowdOptions } from './crowd-options.js';
import { Crowd } from './crowd.js';
import { restoreEngine, saveEngine, type EngineReset } from './engine-snapshot.js';
import {
  controllerStats,
  NO_GPU_STATS,
  readGpuStats,
  type EngineStats,
  type GpuStats,
} from './engine-stats.js';
import { FrameLoop } from './frame-loop.js';

export interface EngineOptions {
  /** Your renderer's device. Default limits are enough. Without one the engine requests its own. */
  device?: GPUDevice;
  /** Time each GPU pass for `stats`, where the device has 'timestamp-query'. It splits the work into more passes. Default false. */
  timing?: boolean;
  /** Time, events and root motion go on, but nothing is posed until `recover`. With its own device the engine calls that itself. */
  onDeviceLost?: (info: GPUDeviceLostInfo) => void;
  /** The engine is posing again, on this device. */
  onDeviceRestored?: (device: GPUDevice) => void;
  /** For failures that no call can throw: the GPU out of memory, a crowd that cannot be posed, or an automatic `recover`. Default: `console.error`. */
  onError?: (error: PhalanxError) => void;
  /** @internal Small pages let tests cross page borders with small crowds. */
  pageBytes?: number;
}

export interface PoseOptions {
  /** The cameras and shadow maps that will draw this pose, at most 16. With none, everyone is posed in full detail. */
  views?: readonly ViewInput[];
  /** Record into this encoder instead of submitting. Submit it before the next pose. */
  encoder?: GPUCommandEncoder;
}

/** A device in use, with what the engine keeps on it. */
interface Connection {
  readonly context: GpuContext;
  /** Set if the engine requested the device, and so must destroy it. */
  readonly requested: RequestedDevice | undefined;
  timer?: GpuTimer;
}

const ENGINE_OPTIONS = ['device', 'timing', 'onDeviceLost', 'onDeviceRestored', 'onError', 'pageBytes'];

/**
 * Starts an engine: the clock and the GPU resources that its crowds share.
 *
 * @example
 * const engine = await createEngine();
 * const crowd = await engine.createCrowd({ character: await loadCharacter('Knight.glb') });
 * crowd.play(crowd.spawn({ position: [0, 0, 0] }), 'Idle');
 * engine.update(1 / 60);
 */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  checkOptions('createEngine', options, ENGINE_OPTIONS);
  return new Engine(options, await connect('createEngine', options.device, options));
}

async function connect(
  operation: string,
  given: GPUDevice | undefined,
  options: EngineOptions,
): Promise<Connection> {
  if (given !== undefined && typeof given?.createComputePipeline !== 'function') {
    throw invalidArgument(operation, 'device', 'a GPUDevice', given);
  }
  const requested = given ? undefined : await requestDevice();
  const context = await GpuContext.create(given ?? (requested as RequestedDevice).device, options.pageBytes);
  context.memory.onError = options.onError ?? console.error;
  return { context, requested };
}

function disconnect({ context, requested, timer }: Connection): void {
  timer?.destroy();
  context.memory.destroyAll();
  requested?.device.destroy();
}

/** Advances and poses its crowds. Made by `createEngine`. */
export class Engine {
  /** See `EngineOptions.timing`. */
  timing: boolean;
  /** @internal */
  readonly frameLoop = new FrameLoop();
  private readonly options: EngineOptions;
  private connection: Connection;
  private state: 'running' | 'lost' | 'destroyed' = 'running';
  /** The last of the calls that build on a device, which run one at a time. */
  private building: Promise<unknown> = Promise.resolve();
  private readonly lastFrame = { advanceMs: 0, poseMs: 0, bytesUploaded: 0 };
  private gpuStats: GpuStats = NO_GPU_STATS;
  private isReadingStats = false;
  private crowdsRequested = 0;

  /** @internal */
  constructor(options: EngineOptions, connection: Connection) {
    this.options = options;
    this.timing = options.timing ?? false;
    this.connection = connection;
    this.frameLoop.context = connection.context;
    this.watchForLoss(connection);
  }

  /** Changes with `recover`. */
  get device(): GPUDevice {
    return this.connection.context.device;
  }

  /** True from the loss of the device until `recover` is done. */
  get isDeviceLost(): boolean {
    return this.state === 'lost';
  }

  /** Checks the graph and the modifiers against the character, packs the graph's clips and compiles the shaders. */
  async createCrowd(options: CrowdOptions): Promise<Crowd> {
    this.checkLive('createCrowd');
    const own = copyCrowdOptions(options);
    const loading = loadCrowdCode(own, this.crowdsRequested++ === 0);
    // A failure waits for its turn, so that crowds are listed in the order in which they were asked for.
    loading.catch(() => undefined);
    let crowd: Crowd | undefined;
    const build = async (): Promise<void> => {
      if (own.name !== undefined && this.liveCrowds().some(({ name }) => name === own.name))
        throw invalidArgument('createCrowd', 'name', 'one that no other crowd of the engine has', own.name);
      const code = await loading;
      this.frameLoop.attachmentCode ??= code.attachments;
      const { poser } = (crowd = new Crowd(this, own, code));
      const gpu = this.state === 'running' ? await poser.build(this.connection.context, true) : undefined;
      poser.use(this.state === 'running' ? gpu : undefined);
      this.frameLoop.crowds.add(crowd);
      if (sharesAtOnce(own)) await poser.loadSharing();
    };
    await this.inTurn('createCrowd', build).catch((error) => {
      crowd?.destroy();
      // No pose will come to free what was built after the engine's end.
      if (this.state === 'destroyed') this.connection.context.memory.destroyAll();
      throw error;
    });
    return crowd as Crowd;
  }

  /**
   * One frame: advances the crowds by `dt` seconds, simulates, and poses. `update(0)` only poses. A listener's error is
   * thrown after the pose.
   */
  update(dt: number, options: PoseOptions = {}): void {
    checkPoseOptions('update', options);
    const failure = this.advanceCrowds('update', dt);
    this.frameLoop.simulate(dt);
    this.poseOrDefer(options);
    if (failure) throw failure.error;
  }

  /** `update` without the pose: moves states, fades, events and root motion on by `dt` seconds, and calls the listeners. */
  advance(dt: number): void {
    const failure = this.advanceCrowds('advance', dt);
    this.frameLoop.simulate(dt);
    if (failure) throw failure.error;
  }

  /** Uploads what changed, and has the GPU cull and pose every crowd. It does not wait for the GPU. */
  pose(options: PoseOptions = {}): void {
    this.checkLive('pose');
    checkPoseOptions('pose', options);
    if (this.state === 'lost') return;
    const start = performance.now();
    const { memory } = this.connection.context;
    const uploadedBefore = memory.bytesUploaded;
    this.frameLoop.pose(options.views ?? [], { encoder: options.encoder, timer: this.restartTimer() });
    this.lastFrame.bytesUploaded = memory.bytesUploaded - uploadedBefore;
    this.lastFrame.poseMs = performance.now() - start;
  }

  /**
   * Resolves once the GPU has done all the work submitted so far, and all that it reports has come back to the CPU.
   * It is for tests and saves: a frame that waits for it stalls. It also resolves if the device is lost.
   */
  async sync(): Promise<void> {
    this.checkLive('sync');
    const loading = this.liveCrowds().flatMap(({ poser }) => [poser.loading, poser.loadingSharing]);
    await Promise.all([
      this.frameLoop.simulation?.sync(),
      this.connection.context.channel.sync(),
      ...loading,
    ]);
  }

  /** The state of every crowd, with `attach`, `drive` and `setVisible`, as bytes. Taking one changes nothing. */
  snapshot(): Uint8Array<ArrayBuffer> {
    this.checkLive('snapshot');
    return saveEngine(this.liveCrowds());
  }

  /**
   * Goes back to an engine's snapshot. Crowds are matched by `name`, or else in the order in which they were made. They
   * must be the same crowds with the same graphs, unless `adapt` is given. A snapshot that is refused changes nothing.
   *
   * @returns What `adapt` had to reset.
   */
  restore(snapshot: Uint8Array | ArrayBuffer, options?: RestoreOptions): EngineReset[] {
    this.checkLive('restore');
    return restoreEngine(this.liveCrowds(), snapshot, options);
  }

  /** The last frame's figures. GPU figures lag by one read: each access starts a readback and returns the previous result. */
  get stats(): EngineStats {
    if (this.state === 'running' && !this.isReadingStats) {
      this.isReadingStats = true;
      const done = (): void => void (this.isReadingStats = false);
      this.readStats().then(done, done);
    }
    return { ...this.gpuStats, ...this.cpuStats() };
  }

  /** Like `stats`, but waits for the GPU's figures for the last pose. */
  async readStats(): Promise<EngineStats> {
    this.checkLive('readStats');
    const cpuStats = this.cpuStats();
    this.gpuStats = await readGpuStats(this.connection.context, this.frameLoop.crowds, this.connection.timer);
    return { ...this.gpuStats, ...cpuStats };
  }

  /**
   * Rebuilds every crowd on another device, with all its characters' state. If it fails, nothing has changed.
   *
   * @param device Without one, the engine requests its own.
   */
  recover(device?: GPUDevice): Promise<void> {
    return this.inTurn('recover', () => this.rebuild(device));
  }

  /** Destroys every crowd, and the device if the engine requested it. */
  destroy(): void {
    if (this.state === 'destroyed') return;
    this.state = 'destroyed';
    this.frameLoop.context = undefined;
    for (const crowd of this.frameLoop.crowds) crowd.destroy();
    disconnect(this.connection);
  }

  /** In the order in which they were made. */
  private liveCrowds(): Crowd[] {
    return [...this.frameLoop.crowds];
  }

  private advanceCrowds(operation: string, dt: number): ListenerFailure | undefined {
    this.checkLive(operation);
    const start = performance.now();
    const failure = this.frameLoop.advance(operation, checkNumber(operation, 'dt', dt, 0));
    this.lastFrame.advanceMs = performance.now() - start;
    return failure;
  }

  /** A renderer that has called `deferPosing` poses later, once it knows its cameras. */
  private poseOrDefer(options: PoseOptions): void {
    if (this.frameLoop.defersPosing && !options.views && !options.encoder)
      this.frameLoop.isPoseDeferred = true;
    // A listener may have destroyed the engine.
    else if (this.state !== 'destroyed') this.pose(options);
  }

  private async rebuild(device: GPUDevice | undefined): Promise<void> {
    const connection = await connect('recover', device, this.options);
    const posers = this.liveCrowds().map(({ poser }) => poser);
    try {
      const built = await Promise.all(posers.map((poser) => poser.build(connection.context)));
      this.checkLive('recover');
      posers.forEach((poser, index) =>
        poser.isDestroyed ? built[index].destroy() : poser.use(built[index]),
      );
    } catch (error) {
      disconnect(connection);
      throw error;
    }
    const keepsDevice = device === this.device;
    disconnect(keepsDevice ? { ...this.connection, requested: undefined } : this.connection);
    this.connection = keepsDevice ? { ...connection, requested: this.connection.requested } : connection;
    this.state = 'running';
    this.frameLoop.context = connection.context;
    this.watchForLoss(this.connection);
    this.options.onDeviceRestored?.(this.device);
  }

  private watchForLoss(connection: Connection): void {
    // Held weakly, since a renderer's device may outlive many engines.
    const engine = new WeakRef(this);
    const watched = new WeakRef(connection);
    void connection.context.device.lost.then((info) => engine.deref()?.handleLoss(watched.deref(), info));
  }

  private handleLoss(connection: Connection | undefined, info: GPUDeviceLostInfo): void {
    if (connection !== this.connection || this.state !== 'running') return;
    this.state = 'lost';
    this.frameLoop.context = undefined;
    for (const { poser } of this.frameLoop.crowds) poser.use(undefined);
    const { onDeviceLost, onError = console.error } = this.options;
    try {
      if (onDeviceLost) onDeviceLost(info);
      else if (info.reason !== 'destroyed') console.warn(`Phalanx: the GPU device was lost. ${info.message}`);
    } finally {
      if (connection.requested) this.recoverOwnDevice(onError);
    }
  }

  private recoverOwnDevice(onError: (error: PhalanxError) => void): void {
    this.inTurn('recover', async () => (this.state === 'lost' ? this.rebuild(undefined) : undefined)).catch(
      (error) => {
        if (this.state !== 'destroyed') onError(error);
      },
    );
  }

  /** @internal */
  inTurn(operation: string, work: () => Promise<void>): Promise<void> {
    const run = async (): Promise<void> => {
      this.checkLive(operation);
      await work();
      this.checkLive(operation);
    };
    return (this.building = this.building.then(run, run));
  }

  private restartTimer(): GpuTimer | undefined {
    const { connection } = this;
    const isTiming = this.timing && this.device.features.has('timestamp-query');
    if (isTiming) connection.timer ??= new GpuTimer(connection.context);
    connection.timer?.restart();
    return isTiming ? connection.timer : undefined;
  }

  private cpuStats(): Omit<EngineStats, keyof GpuStats> {
    const { memory, clips } = this.connection.context;
    const { advanceMs, poseMs, bytesUploaded } = this.lastFrame;
    return {
      ...controllerStats(this.frameLoop.crowds),
      cpuMs: { advance: advanceMs, pose: poseMs },
      bytesUploaded,
      memory: { total: memory.bytes, clips: clips.bytes },
    };
  }

  /** @internal */
  checkLive(operation: string): void {
    if (this.state === 'destroyed')
      throw new PhalanxError('invalid-state', `${operation}: the engine was destroyed.`);
  }
}

function checkPoseOptions(operation: string, options: PoseOptions): void {
  checkOptions(operation, options, ['views', 'encoder']);
  if (options.views !== undefined) checkViews(operation, options.views);
  if (options.encoder !== undefined && typeof options.encoder?.beginComputePass !== 'function') {
    throw invalidArgument(operation, 'encoder', 'a GPUCommandEncoder', options.encoder);
  }
}
