import type { CrowdGeometry, GeometryLease } from '../geometry/index.js';
import type { Crowd } from '../index.js';
import { checkVertexStorage } from './check-device.js';
import { BUFFER } from './gpu-flags.js';
import { IndirectDraws, type DrawSource, type IndirectPage } from './indirect-draws.js';
import type { JointTracker } from './joint-tracker.js';
import { lodMeshes, type LodMesh } from './lod-meshes.js';
import { FollowedJoints, type GpuJoint } from './overlay/followed-joints.js';
import { PoseScheduler, type ScheduledCrowd } from './pose-scheduler.js';
import { countWornTriangles } from './worn-triangles.js';

/** The palette, the previous palette, the draw lists and the morphs. */
const STORAGE_BUFFERS = 4;
/** In metres. Vertices are measured from the multiple of this that is nearest the camera: a float32 holds it exactly. */
const ORIGIN_STEP = 512;

const NO_PAGES: readonly IndirectPage[] = [];

/**
 * What the three.js and Babylon.js adapters keep for a crowd in a scene: its meshes' data, its indirect draws and
 * its morph buffer. After a device loss it makes its buffers again.
 */
export class SceneCrowd implements ScheduledCrowd {
  readonly scheduler: PoseScheduler;
  readonly meshes: readonly LodMesh[];
  /** Counts the calls of `readPose`. */
  poseCount = 0;
  /** Counts the poses that replaced a buffer, moved a draw list or changed the draws. */
  changeCount = 0;
  /** The trackers whose joints each pose finds on the GPU. */
  readonly gpuTrackers = new Set<JointTracker>();
  private followedJoints: FollowedJoints | undefined = undefined;
  private onDevice: { draws: IndirectDraws; morphs: GPUBuffer } | undefined;
  private posedRevision: number | undefined;
  private readonly resumePosing: () => void;

  /** @param readTransform Gives the matrix from the crowd's space to the scene's. */
  constructor(
    private readonly operation: string,
    readonly crowd: Crowd,
    private readonly lease: GeometryLease,
    private readonly readTransform: () => ArrayLike<number>,
  ) {
    this.meshes = lodMeshes(lease.geometry);
    this.scheduler = PoseScheduler.of(crowd.engine);
    this.scheduler.add(this);
    this.resumePosing = crowd.drawing.deferPosing();
  }

  /** Refuses a crowd whose device cannot draw it. */
  static checkDevice(operation: string, crowd: Crowd): void {
    const device = crowd?.drawing?.device;
    if (device) checkVertexStorage(operation, device, STORAGE_BUFFERS);
  }

  get geometry(): CrowdGeometry {
    return this.lease.geometry;
  }

  get transform(): ArrayLike<number> {
    return this.readTransform();
  }

  /** False while the device is lost, once the crowd is destroyed, and after `release`. */
  get canDraw(): boolean {
    if (this.crowd.drawing.isDestroyed) this.release();
    return this.scheduler.has(this) && this.crowd.drawing.device !== undefined;
  }

  get hasCharacters(): boolean {
    return this.canDraw && this.crowd.count > 0;
  }

  get isPoseStale(): boolean {
    return this.canDraw && this.crowd.drawing.revision !== this.posedRevision;
  }

  /** The pages of the last pose that have characters to draw. */
  get pages(): readonly IndirectPage[] {
    return this.onDevice?.draws.pages ?? NO_PAGES;
  }

  /** The buffer for `phalanxMorphs`. Read it only while there are pages. */
  get morphs(): GPUBuffer {
    return this.onDevice?.morphs as GPUBuffer;
  }

  /** The byte offsets in a page's `indirect` buffer of a mesh's draws. */
  indirectOffsets(view: number, mesh: number): readonly number[] {
    return this.onDevice?.draws.offsets(view, mesh) ?? [];
  }

  /** Undefined unless the tracker is one of `gpuTrackers`, and the current pose has looked for its joint. */
  gpuJoint(tracker: JointTracker): GpuJoint | undefined {
    return this.canDraw && !this.isPoseStale ? this.followedJoints?.find(tracker) : undefined;
  }

  beforePose(): void {
    countWornTriangles(this.crowd, this.lease);
  }

  readPose(encoder: GPUCommandEncoder): IndirectDraws | undefined {
    if (!this.canDraw) return undefined;
    const { device, revision } = this.crowd.drawing;
    this.posedRevision = revision;
    this.poseCount++;
    if (device !== this.onDevice?.draws.device) this.useDevice(device);
    this.prepareDraws(encoder);
    if (this.onDevice?.draws.readPose()) this.changeCount++;
    return this.pages.length > 0 ? this.onDevice?.draws : undefined;
  }

  /** Whether the draws of the last pose read this buffer. */
  uses(buffer: GPUBuffer): boolean {
    return this.pages.some(({ buffers: { palette, previousPalette, lists }, indirect }) =>
      [palette, previousPalette, lists, indirect, this.morphs].includes(buffer),
    );
  }

  release(): void {
    if (!this.scheduler.remove(this)) return;
    this.resumePosing();
    this.lease.release();
    this.useDevice(undefined);
  }

  /** @param lists Where the draws take their lists from. */
  protected createDraws(device: GPUDevice, lists: DrawSource = this.crowd): IndirectDraws {
    const ranges = this.meshes.map((mesh) => mesh.ranges);
    return new IndirectDraws(device, lists, ranges);
  }

  /** Records the work that comes after a pose and before its draws are filled. */
  protected prepareDraws(encoder: GPUCommandEncoder): void {
    const { crowd, gpuTrackers } = this;
    if (gpuTrackers.size > 0) this.followedJoints ??= new FollowedJoints(crowd.engine.device, crowd);
    this.followedJoints?.update(encoder, gpuTrackers);
  }

  protected leaveDevice(): void {
    const old = this.onDevice;
    this.followedJoints?.destroy();
    this.onDevice = this.followedJoints = undefined;
    this.changeCount++;
    // The renderer may have recorded draws with the old buffers, which it submits at the end of this task.
    if (old) queueMicrotask(() => [old.draws, old.morphs].forEach((part) => part.destroy()));
  }

  private useDevice(device: GPUDevice | undefined): void {
    this.leaveDevice();
    if (!device) return;
    checkVertexStorage(this.operation, device, STORAGE_BUFFERS);
    const data = this.lease.geometry.morphs;
    const usage = BUFFER.storage | BUFFER.copyTo;
    const morphs = device.createBuffer({ label: 'phalanx morphs', size: data.byteLength, usage });
    device.queue.writeBuffer(morphs, 0, data);
    this.onDevice = { morphs, draws: this.createDraws(device) };
  }
}

/** One coordinate of the `origin` for `phalanxPlace`, given the camera's coordinate in the crowd's space. */
export function originNear(coordinate: number): number {
  return Math.fround(Math.round(coordinate / ORIGIN_STEP) * ORIGIN_STEP) || 0;
}
