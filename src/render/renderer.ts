import { countWornTriangles } from '../adapter-support/worn-triangles.js';
import { checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { acquireGeometryFor } from '../geometry/acquire-geometry.js';
import type { GeometryLease, LodOption, SkinningOptions } from '../geometry/index.js';
import type { Crowd, Engine } from '../index.js';
import { resolveCamera, withOrigin, type CameraInput, type ResolvedCamera } from './camera.js';
import { fitCascades } from './cascades.js';
import { DebugLines } from './debug-lines.js';
import { DeviceRenderer } from './device-renderer.js';
import { outlineSettings, type Outline, type OutlineOptions, type OutlineSettings } from './outline.js';
import { Output, type RenderTarget } from './output.js';
import { rendererSettings, type RendererOptions, type RendererSettings } from './renderer-options.js';
import {
  changeScenery,
  DEFAULT_SCENERY,
  SCENERY_OPTIONS,
  type Scenery,
  type SceneryInput,
} from './scenery.js';

export interface AddCrowdOptions {
  /** Default true, or for a crowd that another renderer draws, the levels that it has there. */
  lod?: LodOption;
  /** Dual quaternions or eight influences, for near characters. Default: linear, with four. */
  skinning?: SkinningOptions;
}

interface AddedCrowd {
  lease?: GeometryLease;
  resumePosing?: () => void;
  readonly outlines: Set<OutlineSettings>;
}

/**
 * Makes a renderer for an engine's crowds, with a sun, shadows, a sky and a ground.
 *
 * @example
 * const renderer = await createRenderer(engine, canvas);
 * await renderer.add(crowd);
 * // Each frame:
 * engine.update(dt);
 * renderer.render({ position: [0, 2, 6], target: [0, 1, 0] });
 */
export async function createRenderer(
  engine: Engine,
  target: RenderTarget,
  options: SceneryInput<RendererOptions> = {},
): Promise<Renderer> {
  if (typeof engine?.createCrowd !== 'function')
    throw invalidArgument('createRenderer', 'engine', 'the awaited result of createEngine', engine);
  const renderer = new Renderer(engine, target, options);
  await renderer.ready();
  return renderer;
}

/** Culls, poses and draws crowds. Made by `createRenderer`. */
export class Renderer {
  readonly debug = new DebugLines();
  private readonly engine: Engine;
  private readonly settings: RendererSettings;
  private readonly crowds = new Map<Crowd, AddedCrowd>();
  private output: Output;
  private scenery: Scenery;
  private gpu: DeviceRenderer | undefined;
  /** The device that `render` last started to build on. */
  private awaitedDevice: GPUDevice | undefined;
  /** The end of the queue of calls that build on a device. They run one at a time. */
  private building: Promise<unknown> = Promise.resolve();
  private previousCamera: ResolvedCamera | undefined;
  private isDestroyed = false;

  /** @internal */
  constructor(engine: Engine, target: RenderTarget, options: SceneryInput<RendererOptions>) {
    this.engine = engine;
    this.settings = rendererSettings(options, engine.device);
    this.scenery = changeScenery('createRenderer', DEFAULT_SCENERY, options);
    this.output = new Output('createRenderer', target, engine.device);
  }

  /**
   * With the `motionVectors` option, after `render`: an rg16float texture of how far each pixel moved since the last
   * picture, in texture coordinates. It is replaced when the target's size or the device changes.
   */
  get motionVectors(): GPUTexture | undefined {
    return this.gpu?.targets.motion;
  }

  /**
   * Draws a crowd from the first `render` after this resolves. From then on `engine.update` leaves posing to
   * `render`, which knows the camera. A destroyed crowd is dropped without a call to `remove`.
   */
  async add(crowd: Crowd, options: AddCrowdOptions = {}): Promise<void> {
    this.checkLive('add');
    checkOptions('add', options, ['lod', 'skinning']);
    if (crowd?.engine !== this.engine)
      throw invalidArgument(
        'add',
        'crowd',
        "the awaited result of createCrowd on the renderer's engine",
        crowd,
      );
    if (this.crowds.has(crowd))
      throw new PhalanxError(
        'invalid-state',
        'add: the crowd was already added. To change its lod or skinning, remove it first.',
      );
    const added: AddedCrowd = { outlines: new Set() };
    const isWanted = (): boolean => this.crowds.get(crowd) === added;
    this.crowds.set(crowd, added);
    try {
      added.lease = await acquireGeometryFor('add', crowd, options);
      if (!isWanted()) return added.lease.release();
      await this.ready();
    } catch (error) {
      if (isWanted()) this.remove(crowd);
      throw error;
    }
    if (!isWanted()) return;
    if (this.settings.hasMotion) crowd.drawing.keepPreviousPose();
    added.resumePosing = crowd.drawing.deferPosing();
  }

  /**
   * Draws a line round the characters that you select, from the first `render` after this resolves.
   *
   * @example
   * const outline = await renderer.addOutline(crowd, { color: [1, 0.8, 0] });
   * outline.select(ids);
   */
  async addOutline(crowd: Crowd, options: OutlineOptions = {}): Promise<Outline> {
    this.checkLive('addOutline');
    const outlines = this.crowds.get(crowd)?.outlines;
    if (!outlines) throw invalidArgument('addOutline', 'crowd', 'one that was given to renderer.add', crowd);
    const settings = outlineSettings('addOutline', crowd, options);
    const remove = (): void => {
      settings.isRemoved = true;
      outlines.delete(settings);
    };
    outlines.add(settings);
    await this.ready().catch((error) => {
      remove();
      throw error;
    });
    return { select: (ids) => settings.selection.set('select', ids), remove };
  }

  /** Stops drawing a crowd. Does nothing for a crowd that is not drawn. */
  remove(crowd: Crowd): void {
    const added = this.crowds.get(crowd);
    this.crowds.delete(crowd);
    this.gpu?.remove(crowd);
    added?.lease?.release();
    added?.resumePosing?.();
  }

  /** Changes the sun, sky, ground, fog, background or exposure. Options that are left out keep their values. */
  setScenery(options: SceneryInput): void {
    this.checkLive('setScenery');
    checkOptions('setScenery', options, SCENERY_OPTIONS);
    this.scenery = changeScenery('setScenery', this.scenery, options);
  }

  /** Draws into another canvas or texture, of the same format, from now on. */
  setTarget(target: RenderTarget): void {
    this.checkLive('setTarget');
    const output = new Output('setTarget', target, this.engine.device);
    if (output.format !== this.output.format)
      throw invalidArgument(
        'setTarget',
        "the target's format",
        `'${this.output.format}', as before`,
        output.format,
      );
    if (target === this.output.target) return;
    this.output.release();
    this.output = output;
  }

  /** Column-major, from world space to clip space, as `render` would use it. Depth is 1 at the near plane. */
  viewProjection(camera: CameraInput): Float64Array {
    const { viewProjection, origin } = this.resolveCamera('viewProjection', camera);
    return withOrigin(viewProjection, origin);
  }

  /**
   * Poses the engine's crowds for this camera and its shadows, and draws them. It does not wait for the GPU.
   *
   * @returns False if there was no picture: the target has no size, or the device was lost and the renderer is not
   * yet rebuilt, which happens automatically.
   */
  render(camera: CameraInput): boolean {
    this.checkLive('render');
    const { engine, scenery, output } = this;
    const resolved = this.resolveCamera('render', camera);
    const cascades = fitCascades(resolved, scenery.toSun, this.settings.shadows);
    const lines = this.debug.take(resolved.origin);
    for (const [crowd, { lease }] of this.crowds) if (lease) countWornTriangles(crowd, lease);
    engine.pose({
      views: [resolved, ...cascades].map(({ viewProjection }, index) => ({
        viewProjection: withOrigin(viewProjection, resolved.origin),
        shadow: index > 0,
      })),
    });
    const previousCamera = this.previousCamera ?? resolved;
    this.previousCamera = resolved;
    if (engine.isDeviceLost) return false;
    for (const crowd of this.crowds.keys()) if (crowd.drawing.isDestroyed) this.remove(crowd);
    if (this.gpu?.device !== engine.device) {
      if (this.awaitedDevice !== engine.device)
        this.ready().catch((error) => this.settings.warn(error.message));
      this.awaitedDevice = engine.device;
      return false;
    }
    if (output.target.width === 0 || output.target.height === 0) return false;
    this.gpu.draw({ camera: resolved, previousCamera, cascades, scenery }, lines, output);
    return true;
  }

  /** Resolves once everything is built on the engine's present device. Await it after `engine.recover` to miss no frame. */
  ready(): Promise<void> {
    const build = (): Promise<void> => this.build();
    return (this.building = this.building.then(build, build));
  }

  /** Frees the renderer's memory and hands posing back to `engine.update`. The crowds and the engine live on. */
  destroy(): void {
    this.isDestroyed = true;
    for (const crowd of this.crowds.keys()) this.remove(crowd);
    this.gpu?.destroy();
    this.gpu = undefined;
    this.output.release();
  }

  private async build(): Promise<void> {
    if (this.isDestroyed) return;
    const { device } = this.engine;
    const isNew = this.gpu?.device !== device;
    const gpu = isNew
      ? await DeviceRenderer.create(device, this.output.format, this.settings)
      : (this.gpu as DeviceRenderer);
    const seen = new Map<Crowd, AddedCrowd>();
    try {
      for (const [crowd, added] of this.crowds) {
        if (!added.lease) continue;
        seen.set(crowd, added);
        await gpu.add(crowd, added.lease.geometry);
        for (const outline of added.outlines) await gpu.addOutline(crowd, outline);
        // Anything may have been removed or destroyed meanwhile.
        for (const [other, was] of seen) if (this.crowds.get(other) !== was) gpu.remove(other);
      }
    } catch (error) {
      if (isNew) gpu.destroy();
      throw error;
    }
    if (this.isDestroyed) return gpu.destroy();
    if (isNew) this.gpu?.destroy();
    this.gpu = gpu;
  }

  private resolveCamera(operation: string, camera: CameraInput): ResolvedCamera {
    const { width, height } = this.output.target;
    return resolveCamera(operation, camera, width || 1, height || 1);
  }

  private checkLive(operation: string): void {
    if (this.isDestroyed)
      throw new PhalanxError('invalid-state', `${operation}: the renderer was destroyed.`);
  }
}
