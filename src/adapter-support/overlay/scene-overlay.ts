import { PhalanxError } from '../../common/errors.js';
import type { CrowdGeometry } from '../../geometry/index.js';
import type { IndirectDraws } from '../indirect-draws.js';
import { SceneCrowd } from '../scene-crowd.js';
import { FilteredLists } from './filtered-lists.js';
import { overlayGeometry, type OverlayShape } from './overlay-geometry.js';
import type { Selection } from './selection.js';

/** Meshes that an adapter draws as it draws a crowd, but only for the selected characters. */
export class SceneOverlay extends SceneCrowd {
  private readonly hiddenCounts: readonly number[];
  private lists: FilteredLists | undefined = undefined;
  private posedVersion = -1;

  /** @param shape Undefined to draw the characters' own meshes. */
  constructor(
    operation: string,
    base: SceneCrowd,
    readonly selection: Selection,
    shape?: OverlayShape,
  ) {
    if (!base.scheduler.has(base) || base.crowd.drawing.isDestroyed)
      throw new PhalanxError(
        'invalid-state',
        `${operation}: the crowd is no longer drawn, since it was disposed of.`,
      );
    const geometry: CrowdGeometry = shape ? overlayGeometry(shape, base.geometry) : base.geometry;
    super(operation, base.crowd, { geometry, release: () => undefined }, () => base.transform);
    this.hiddenCounts = shape ? [] : base.crowd.drawing.hiddenCounts;
  }

  override get hasCharacters(): boolean {
    return this.selection.size > 0 && super.hasCharacters;
  }

  override get isPoseStale(): boolean {
    return super.isPoseStale || (this.canDraw && this.selection.version !== this.posedVersion);
  }

  /** An overlay does not count in the triangle budget. */
  override beforePose(): void {}

  override readPose(encoder: GPUCommandEncoder): IndirectDraws | undefined {
    const draws = super.readPose(encoder);
    this.posedVersion = this.selection.version;
    return draws;
  }

  protected override createDraws(device: GPUDevice): IndirectDraws {
    this.lists = new FilteredLists(device, this.crowd, this.selection, this.hiddenCounts);
    return super.createDraws(device, this.lists.asDrawSource());
  }

  protected override prepareDraws(encoder: GPUCommandEncoder): void {
    this.lists?.update(encoder);
  }

  protected override leaveDevice(): void {
    super.leaveDevice();
    this.lists?.destroy();
    this.lists = undefined;
  }
}
