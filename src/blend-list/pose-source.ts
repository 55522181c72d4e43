import type { RowTable } from '../common/row-table.js';
import type { ClipSlots } from './clip-slots.js';

/** All that the GPU side knows of a crowd's controller. Rows are laid out as in layout.ts. */
export interface PoseSource {
  /** Seconds since the crowd was made. */
  readonly time: number;
  /** One more than the highest slot ever used. A character keeps its slot until it is despawned. */
  readonly slotCount: number;
  /** A row per slot. Its stride grows when some character needs more entries. */
  readonly blendLists: RowTable;
  readonly transforms: RowTable;
  readonly clips: ClipSlots;
  /** By mask id: a weight from 0 to 1 per joint, then per morph or curve. This and the fields below never change. */
  readonly masks: readonly Float32Array[];
  /** Whether any sample can be in a layer above 0. */
  readonly hasAdditive: boolean;
  /** Without a graph, only a fade that interrupts another takes more than two entries. */
  readonly hasGraph: boolean;
  /** The most entries in a blend list, up to `MAX_BLEND_ENTRIES`. */
  readonly maxBlendEntries: number;
}
