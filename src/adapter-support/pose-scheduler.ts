import type { Engine, View } from '../index.js';
import { MAX_VIEWS } from './contract-limits.js';
import { encloses, EVERYWHERE, isSame, NOWHERE, toLocalSpace, type Frustum } from './frustum.js';
import { IndirectDraws } from './indirect-draws.js';

/** A renderer's camera or shadow map. */
export interface Viewer {
  /** Identifies the viewer from frame to frame. */
  readonly key: object;
  readonly isShadow: boolean;
  /**
   * The view volume in the scene's space, as it is now. The next call may overwrite the result.
   * Undefined if no single volume holds all that the viewer sees.
   */
  frustum(): Frustum | undefined;
}

/** A crowd in a renderer's scene. */
export interface ScheduledCrowd {
  /** From the crowd's space to the scene's. */
  readonly transform: ArrayLike<number>;
  readonly hasCharacters: boolean;
  /** Whether the engine has advanced or posed since the last `readPose`. */
  readonly isPoseStale: boolean;
  beforePose(): void;
  /** Called after each pose. Returns the crowd's indirect draws, unless it has nothing to draw. They are filled after what it records. */
  readPose(encoder: GPUCommandEncoder): IndirectDraws | undefined;
}

interface ScheduledView extends View {
  /** Whether the adapter lists the viewer at the start of every frame. */
  readonly isExpected: boolean;
}

const SPARE_VIEWS = 2;
const MAX_RETAINED_POSES = 256;

const schedulers = new WeakMap<Engine, PoseScheduler>();

/**
 * Chooses the views of an engine's pose, and poses once a frame, for a renderer that reveals its cameras only one
 * by one, as it draws with them.
 *
 * A frame is posed for the viewers that the adapter expects, the unexpected viewers that drew recently, and two
 * spare views that see nothing. A further viewer takes the first spare. If that is taken, the second spare is widened
 * to see everything. Either way the frame is posed again. The number of views stays the same, and so does every buffer
 * and offset, so draws that the renderer has recorded and not yet submitted remain valid.
 */
export class PoseScheduler {
  private readonly crowds = new Set<ScheduledCrowd>();
  private views: ScheduledView[] = [];
  private frame: unknown;
  private poseCount = 0;
  /** Unexpected viewers, each with the last pose that will include it. */
  private readonly recent = new Map<object, { viewer: Viewer; until: number }>();
  /** For how many poses a viewer, or the view of everything, is retained. It doubles whenever it proves too short. */
  private readonly retention = new WeakMap<object, number>();
  private seesEverythingUntil = 0;
  /** Consecutive draws mostly have the same viewer and transform, so the last answer of `viewOf` is kept. */
  private lastLookup: { viewer: Viewer; frustum: Frustum; transform: Frustum; view: number } | undefined;

  private constructor(private readonly engine: Engine) {}

  static of(engine: Engine): PoseScheduler {
    if (!schedulers.has(engine)) schedulers.set(engine, new PoseScheduler(engine));
    return schedulers.get(engine) as PoseScheduler;
  }

  add(crowd: ScheduledCrowd): void {
    this.crowds.add(crowd);
  }

  has(crowd: ScheduledCrowd): boolean {
    return this.crowds.has(crowd);
  }

  /** Returns whether the crowd was scheduled. */
  remove(crowd: ScheduledCrowd): boolean {
    return this.crowds.delete(crowd);
  }

  /** @param frame Changes with each of the renderer's frames, so that a paused crowd is still culled for the camera. */
  needsPose(frame: unknown, crowd: ScheduledCrowd): boolean {
    return frame !== this.frame || crowd.isPoseStale;
  }

  beginFrame(frame: unknown, expected: readonly Viewer[]): void {
    this.frame = frame;
    this.poseCount++;
    this.views = [];
    const transforms = this.distinctTransforms();
    for (const viewer of expected) this.addViews(viewer, transforms, true);
    for (const [key, { viewer, until }] of this.recent) {
      if (until < this.poseCount) this.recent.delete(key);
      else this.addViews(viewer, transforms, false);
    }
    this.views.push(spare(NOWHERE), spare(this.poseCount <= this.seesEverythingUntil ? EVERYWHERE : NOWHERE));
    this.pose();
  }

  /** For an adapter that learns the frame's number only after `beginFrame`. */
  renameFrame(frame: unknown): void {
    this.frame = frame;
  }

  /** The view whose lists hold every character of a crowd that a viewer sees. It may pose again to provide one. */
  viewOf(viewer: Viewer, { transform }: ScheduledCrowd): number {
    const frustum = viewer.frustum();
    if (!frustum) return this.findOrAddView(viewer, undefined);
    const last = this.lastLookup;
    const isSameViewer = last?.viewer.key === viewer.key && last.viewer.isShadow === viewer.isShadow;
    if (isSameViewer && isSame(last.frustum, frustum) && isSame(last.transform, transform)) return last.view;
    const inputs = { viewer, frustum: Array.from(frustum), transform: Array.from(transform) };
    this.lastLookup = { ...inputs, view: this.findOrAddView(viewer, toLocalSpace(frustum, transform)) };
    return this.lastLookup.view;
  }

  /** @param frustum In the crowd's space. */
  private findOrAddView(viewer: Viewer, frustum: Frustum | undefined): number {
    const { views } = this;
    const [firstSpare, secondSpare] = [views.length - 2, views.length - 1];
    const found = frustum ? this.findView(frustum, viewer.isShadow) : -1;
    if (views[found]?.isExpected) return found;

    const isNew = !this.recent.has(viewer.key);
    this.recent.set(viewer.key, { viewer, until: this.retain(viewer.key, isNew) });
    if (found >= 0) return found;
    const seesEverything = views[secondSpare].viewProjection === EVERYWHERE;
    if (frustum && isNew && !seesEverything && views[firstSpare].viewProjection === NOWHERE) {
      views[firstSpare] = { viewProjection: frustum, shadow: viewer.isShadow, isExpected: false };
      this.pose();
      return firstSpare;
    }
    this.seesEverythingUntil = this.retain(this, !seesEverything);
    if (!seesEverything) {
      views[secondSpare] = spare(EVERYWHERE);
      this.pose();
    }
    return secondSpare;
  }

  private findView(frustum: Frustum, isShadow: boolean): number {
    const exact = this.views.findIndex(
      (view) => isSame(view.viewProjection, frustum) && (isShadow || !view.shadow),
    );
    if (exact >= 0) return exact;
    // A camera cannot use a view that encloses it, since it must take part in choosing the level of detail.
    if (!isShadow) return -1;
    return this.views.slice(0, -1).findIndex((view) => view.shadow && encloses(view.viewProjection, frustum));
  }

  /** Returns the last pose that will include the view. */
  private retain(key: object, hadExpired: boolean): number {
    const poses = Math.min((this.retention.get(key) ?? 0.5) * (hadExpired ? 2 : 1), MAX_RETAINED_POSES);
    this.retention.set(key, poses);
    return this.poseCount + poses;
  }

  /** Views are in a crowd's space, so each transform needs its own. No more are listed than can have a view. */
  private distinctTransforms(): ArrayLike<number>[] {
    const transforms: ArrayLike<number>[] = [];
    for (const crowd of this.crowds) {
      if (!crowd.hasCharacters || transforms.length === MAX_VIEWS) continue;
      const { transform } = crowd;
      if (!transforms.some((other) => isSame(other, transform))) transforms.push(transform);
    }
    return transforms;
  }

  private addViews(viewer: Viewer, transforms: readonly ArrayLike<number>[], isExpected: boolean): void {
    const inScene = viewer.frustum();
    if (!inScene) return;
    for (const transform of transforms) {
      const frustum = toLocalSpace(inScene, transform);
      if (!frustum || this.views.length === MAX_VIEWS - SPARE_VIEWS) continue;
      if (this.views.some((view) => isSame(view.viewProjection, frustum))) continue;
      this.views.push({ viewProjection: frustum, shadow: viewer.isShadow, isExpected });
    }
  }

  private pose(): void {
    const { engine } = this;
    this.lastLookup = undefined;
    for (const crowd of this.crowds) crowd.beforePose();
    engine.pose({
      views: this.views.map(({ viewProjection, shadow, shadowLevels }) => ({
        viewProjection,
        shadow,
        shadowLevels,
      })),
    });
    const encoder = engine.device.createCommandEncoder();
    const draws = Array.from(this.crowds, (crowd) => crowd.readPose(encoder)).filter(
      (each) => each !== undefined,
    );
    IndirectDraws.encodeAll(encoder, draws);
    engine.device.queue.submit([encoder.finish()]);
  }
}

/** A camera may draw with a spare view, so it keeps each character's own mesh level. */
function spare(viewProjection: Frustum): ScheduledView {
  return { viewProjection, shadow: true, shadowLevels: false, isExpected: false };
}
