import { PhalanxError } from '../common/errors.js';
import type { Crowd, DrawPage } from '../crowd/index.js';
import {
  BUFFER,
  checkVertexStorage,
  DrawArguments,
  type CrowdGeometry,
  type GeometryHold,
} from '../drawing/index.js';
import { ViewPlanner, type PlannedCrowd } from './view-planner.js';

/** The palette, the previous palette, the draw lists and the morphs. */
const STORAGE_BUFFERS = 4;
/** Metres. Vertices are placed from the multiple of this that is nearest the camera: a float32 holds it exactly. */
const ORIGIN_STEP = 512;

/** What one draw reads. */
export interface DrawInputs extends DrawPage {
  readonly morphs: GPUBuffer;
  /** Instance i's record is word `recordsAt + i` of `lists`. */
  readonly recordsAt: number;
  readonly indirect: GPUBuffer;
  readonly indirectOffset: number;
}

/** What either adapter keeps for one crowd. It owns its GPU buffers, and follows the crowd to a new device. */
export class CrowdLink implements PlannedCrowd {
  readonly planner: ViewPlanner;
  readonly geometry: CrowdGeometry;
  /** As of the last pose. */
  pages: readonly DrawPage[] = [];
  private onDevice: { drawArguments: DrawArguments; morphs: GPUBuffer } | undefined;
  private posedRevision: number | undefined;
  private readonly resumePosing: () => void;

  /** @param readTransform From the crowd's space to the scene's. */
  constructor(
    private readonly operation: string,
    readonly crowd: Crowd,
    private readonly hold: GeometryHold,
    private readonly readTransform: () => ArrayLike<number>,
  ) {
    this.geometry = hold.geometry;
    this.planner = ViewPlanner.of(crowd.engine);
    this.planner.crowds.add(this);
    this.resumePosing = crowd.drawing.deferPosing();
  }

  /** Refuses a crowd that was destroyed, or whose device cannot draw it. */
  static check(operation: string, crowd: Crowd): void {
    if (crowd?.drawing?.isDestroyed) {
      throw new PhalanxError('invalid-state', `${operation}: the crowd was destroyed.`);
    }
    const device = crowd?.drawing?.device;
    if (device) checkVertexStorage(operation, device, STORAGE_BUFFERS);
  }

  get transform(): ArrayLike<number> {
    return this.readTransform();
  }

  /** False while the device is lost, and once the crowd is destroyed or the link released. */
  get canDraw(): boolean {
    if (this.crowd.drawing.isDestroyed) this.release();
    return this.planner.crowds.has(this) && this.crowd.drawing.device !== undefined;
  }

  get isStale(): boolean {
    return this.canDraw && this.crowd.drawing.revision !== this.posedRevision;
  }

  posed(): void {
    const { drawing } = this.crowd;
    this.posedRevision = drawing.revision;
    this.pages = drawing.pages;
    const { device } = drawing;
    if (device !== this.onDevice?.drawArguments.device) this.moveTo(device);
    this.onDevice?.drawArguments.update();
  }

  /** Undefined if the page has no one to draw. */
  inputs(page: number, view: number, batch: number): DrawInputs | undefined {
    if (!this.onDevice || !(this.pages[page]?.maxInstances > 0)) return undefined;
    const { drawArguments, morphs } = this.onDevice;
    return {
      ...this.pages[page],
      morphs,
      recordsAt: this.crowd.drawing.list(page, view, this.geometry.batches[batch].level).recordsAt,
      indirect: drawArguments.buffer(page),
      indirectOffset: drawArguments.offset(view, batch),
    };
  }

  /** False for a buffer that has been replaced since `inputs` gave it. */
  holds(buffer: GPUBuffer): boolean {
    const { morphs, drawArguments } = this.onDevice ?? {};
    return this.pages.some(({ palette, previousPalette, lists }, page) =>
      [palette, previousPalette, lists, morphs, drawArguments?.buffer(page)].includes(buffer),
    );
  }

  release(): void {
    if (!this.planner.crowds.delete(this)) return;
    this.resumePosing();
    this.hold.release();
    this.pages = [];
    this.moveTo(undefined);
  }

  private moveTo(device: GPUDevice | undefined): void {
    const old = this.onDevice;
    this.onDevice = undefined;
    // A host may have recorded draws with them that it submits only at the end of this task.
    queueMicrotask(() => [old?.drawArguments, old?.morphs].forEach((part) => part?.destroy()));
    if (!device) return;
    checkVertexStorage(this.operation, device, STORAGE_BUFFERS);
    const data = this.geometry.morphs;
    const usage = BUFFER.storage | BUFFER.copyTo;
    const morphs = device.createBuffer({ label: 'phalanx morphs', size: data.byteLength, usage });
    device.queue.writeBuffer(morphs, 0, data);
    this.onDevice = { morphs, drawArguments: new DrawArguments(device, this.crowd.drawing, this.geometry) };
  }
}

/** The origin to place vertices from, for a camera at this coordinate of the crowd's space. */
export function originNear(coordinate: number): number {
  return Math.fround(Math.round(coordinate / ORIGIN_STEP) * ORIGIN_STEP) || 0;
}
