// How the modifier stack joins the pose pipeline. For each job the order is: place, stage, pose.
// The stage writes the palette entries of the joints that it claims; the pose kernel hangs the rest on those.
import type { PoseSource } from '../../blend-list/pose-source.js';
import type { GpuContext } from '../context.js';
import type { Bindings } from '../passes/kernel.js';
import type { PassRecorder } from '../pass-recorder.js';
import type { PaletteLayout } from '../../bake/rig/palette-layout.js';

/** The characters of one page that have a slot in one palette page. See shaders/common/dispatch.wgsl. */
export interface Job {
  /** Everything that the preludes in shader-library.ts declare. */
  readonly bindings: Bindings;
  /** Which page of per-character tables to bind. */
  readonly characterPage: number;
  /** Invocations to dispatch: the palette slots in use. */
  readonly slots: number;
  /** The palette page's allocated slots, as `palettePage.capacity`. Jobs run in turn, so they can share scratch memory. */
  readonly capacity: number;
  /** Posed only to be read back: no state may change. */
  readonly isPeek: boolean;
}

export interface StageHost {
  readonly context: GpuContext;
  readonly source: PoseSource;
  readonly layout: PaletteLayout;
  /** For `MirroredTable` and `PagedRows`. */
  readonly pageRows: number;
}

/** What a stage needs, known without a device. After a device is lost, `create` is called again. */
export interface StagePlan {
  /** With all their ancestors, in the order of its scratch memory: parents first. */
  readonly joints: ReadonlySet<number>;
  /** The longest row of any per-character table of its own. */
  readonly widestRowBytes: number;
  /** The most per palette slot in any one buffer of its own. */
  readonly scratchBytesPerSlot: number;
  /** Model space: how far it may move the body, other than by turning joints. Read at every pose. */
  readonly boundsMargin: number;
  /** False if its next pose is sure to bind only Phalanx's own buffers. */
  readonly mayBindUserBuffer: boolean;
  create(host: StageHost): Promise<Stage>;
}

export interface Stage {
  /** Sends changed inputs. Called before every pose, and before a peek at characters not yet posed. */
  upload(slotCount: number): void;
  encode(passes: PassRecorder, job: Job): void;
  destroy(): void;
}
