import type { Engine, View } from '../crowd/index.js';
import { encloses, EVERYWHERE, isSame, NOWHERE, seenFrom, type Frustum } from './frustum.js';

/** A host's camera or shadow map. */
export interface Viewer {
  /** Tells it from others, from frame to frame. */
  readonly key: object;
  readonly isShadow: boolean;
  /** In the scene's space, as it is now. Undefined where no one volume holds what it sees. */
  frustum(): Frustum | undefined;
}

/** A crowd in a host's scene. */
export interface PlannedCrowd {
  /** From the crowd's space to the scene's. */
  readonly transform: ArrayLike<number>;
  /** Whether anything has happened to the crowd since the last `posed`. */
  readonly isStale: boolean;
  posed(): void;
}

interface PlannedView extends View {
  /** Whether the host names it at the start of every frame. */
  readonly isForeseen: boolean;
}

/** An engine takes 16. The last two are the spares. */
const MAX_PLANNED = 14;
/** In poses. */
const LONGEST_MEMORY = 256;

const planners = new WeakMap<Engine, ViewPlanner>();

/**
 * Poses an engine once a frame for a host that shows its cameras only one by one, as it draws with them.
 *
 * The pose is for the views that the host foresees, those that drew lately, and two spares that see no one. When
 * another view turns up it takes the first spare, or failing that the second is opened to everyone, and the frame
 * is posed again. The number of views stays the same, and with it every buffer and offset, so draws that the
 * host has recorded and not yet submitted remain right.
 */
export class ViewPlanner {
  readonly crowds = new Set<PlannedCrowd>();
  private views: PlannedView[] = [];
  private frame: unknown;
  private poseCount = 0;
  /** Unforeseen viewers, and the last pose that will plan for each. */
  private readonly recent = new Map<object, { viewer: Viewer; until: number }>();
  /** For how many poses to plan for a viewer, or for everyone. It doubles each time that it proves too short. */
  private readonly memories = new WeakMap<object, number>();
  private everyoneUntil = 0;

  private constructor(private readonly engine: Engine) {}

  static of(engine: Engine): ViewPlanner {
    if (!planners.has(engine)) planners.set(engine, new ViewPlanner(engine));
    return planners.get(engine) as ViewPlanner;
  }

  /** @param frame Changes with each of the host's frames, so that a paused crowd still follows the camera. */
  needsPose(frame: unknown): boolean {
    if (frame !== this.frame) return true;
    for (const crowd of this.crowds) if (crowd.isStale) return true;
    return false;
  }

  beginFrame(frame: unknown, foreseen: readonly Viewer[]): void {
    this.frame = frame;
    this.poseCount++;
    this.views = [];
    for (const viewer of foreseen) this.plan(viewer, true);
    for (const [key, { viewer, until }] of this.recent) {
      if (until < this.poseCount) this.recent.delete(key);
      else this.plan(viewer, false);
    }
    this.views.push(spare(NOWHERE), spare(this.poseCount <= this.everyoneUntil ? EVERYWHERE : NOWHERE));
    this.pose();
  }

  /** For a host that learns its frame's number only after `beginFrame`. */
  renameFrame(frame: unknown): void {
    this.frame = frame;
  }

  /** The view whose lists hold everyone that a viewer sees of a crowd. */
  viewOf(viewer: Viewer, crowd: PlannedCrowd): number {
    const { views } = this;
    const [guest, everyone] = [views.length - 2, views.length - 1];
    const inScene = viewer.frustum();
    const frustum = inScene && seenFrom(inScene, crowd.transform);
    const found = frustum ? this.find(frustum, viewer.isShadow) : -1;
    if (views[found]?.isForeseen) return found;

    const isNew = !this.recent.has(viewer.key);
    this.recent.set(viewer.key, { viewer, until: this.remember(viewer.key, isNew) });
    if (found >= 0) return found;
    const isOpen = views[everyone].viewProjection === EVERYWHERE;
    if (frustum && isNew && !isOpen && views[guest].viewProjection === NOWHERE) {
      views[guest] = { viewProjection: frustum, shadow: viewer.isShadow, isForeseen: false };
      this.pose();
      return guest;
    }
    this.everyoneUntil = this.remember(this, !isOpen);
    if (!isOpen) {
      views[everyone] = spare(EVERYWHERE);
      this.pose();
    }
    return everyone;
  }

  private find(frustum: Frustum, isShadow: boolean): number {
    const exact = this.views.findIndex(
      (view) => isSame(view.viewProjection, frustum) && (isShadow || !view.shadow),
    );
    if (exact >= 0) return exact;
    // A camera inside another view still wants its own say in the level of detail.
    if (!isShadow) return -1;
    return this.views.slice(0, -1).findIndex((view) => view.shadow && encloses(view.viewProjection, frustum));
  }

  private remember(key: object, wasForgotten: boolean): number {
    const poses = Math.min((this.memories.get(key) ?? 0.5) * (wasForgotten ? 2 : 1), LONGEST_MEMORY);
    this.memories.set(key, poses);
    return this.poseCount + poses;
  }

  private plan(viewer: Viewer, isForeseen: boolean): void {
    const inScene = viewer.frustum();
    for (const { transform } of inScene ? this.crowds : []) {
      const frustum = seenFrom(inScene as Frustum, transform);
      if (!frustum || this.views.length === MAX_PLANNED) continue;
      if (this.views.some((view) => isSame(view.viewProjection, frustum))) continue;
      this.views.push({ viewProjection: frustum, shadow: viewer.isShadow, isForeseen });
    }
  }

  private pose(): void {
    this.engine.pose({ views: this.views.map(({ viewProjection, shadow }) => ({ viewProjection, shadow })) });
    for (const crowd of this.crowds) crowd.posed();
  }
}

function spare(viewProjection: Frustum): PlannedView {
  return { viewProjection, shadow: true, isForeseen: false };
}
