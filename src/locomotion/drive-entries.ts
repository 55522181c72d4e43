// In: a character's gait row. Out: its blend list's driven entries, and its lean, for a pose on the CPU.
// shaders/locomotion/drive-entries.wgsl does the same on the GPU, to its own copy of the blend list.
import { entryWeight } from '../blend-list/entry-weight.js';
import {
  ALIVE,
  BLEND_ENTRY,
  BLEND_LIST,
  decodeEntry,
  DRIVERS,
  gaitRankOf,
  secondsBetween,
} from '../blend-list/layout.js';
import type { RowTable } from '../common/row-table.js';
import { quatd } from '../common/math/index.js';
import { CLIP_SET_SHIFT, clipTimeAt, GAIT_ROW, phaseAt } from './gait-row.js';
import type { GaitState } from './gait-state.js';

/** Radians. */
export const MAX_LEAN = 0.25;

/** 0 for an entry that no gait row drives. */
function gaitTableOf(drivers: number): number {
  return (drivers >> DRIVERS.tableShift) & DRIVERS.maxTable;
}

/** Returns the lean, as a rotation in model space. */
export function driveEntries(
  state: GaitState,
  blendLists: RowTable,
  slot: number,
  stamp: number,
): Float64Array {
  const { u32, f32 } = blendLists;
  const row = slot * blendLists.stride;
  const gaitRow = state.rows.f32.subarray(slot * GAIT_ROW.words);
  const firstTable =
    (state.rows.u32[slot * GAIT_ROW.words + GAIT_ROW.strides] >>> CLIP_SET_SHIFT) * state.nodeCount;
  const phase = phaseAt(state.rows, slot, stamp);
  const elapsed = secondsBetween(u32[row + BLEND_LIST.stamp], stamp);
  let lean = 0;
  const entryCount = u32[row + BLEND_LIST.count] & (ALIVE - 1);
  for (let index = 0; index < entryCount; index++) {
    const at = row + BLEND_LIST.words + index * BLEND_ENTRY.words;
    const drivers = u32[at + BLEND_ENTRY.drivers];
    if (gaitTableOf(drivers) === 0) continue;
    const table = state.tables[firstTable + gaitTableOf(drivers) - 1];
    const blend = state.solve(slot, table);
    const rank = gaitRankOf(drivers);
    let share = rank === 0 ? 1 - blend.moving : 0;
    if (rank > 0 && rank <= blend.count) {
      // `maxBlendEntries` may have cut the node's entries short. The last stands for all the gaits that are left.
      const next = at + BLEND_ENTRY.words + BLEND_ENTRY.drivers;
      const end = index + 1 < entryCount && gaitRankOf(u32[next]) === rank + 1 ? rank : blend.count;
      const gait = blend.heaviest(rank - 1, end)!;
      for (let i = rank - 1; i < end; i++) share += blend.weight(i);
      u32[at + BLEND_ENTRY.code] = (u32[at + BLEND_ENTRY.code] & ~0xffff) | gait.instance.clipId;
      f32[at + BLEND_ENTRY.time] = clipTimeAt(gait, phase);
    }
    const withheld = Math.round(Math.min(Math.max(1 - share, 0), 1) * DRIVERS.wholeShare);
    u32[at + BLEND_ENTRY.drivers] = (drivers & 0xffff) | (withheld << DRIVERS.withheldShift);
    if (rank === 1 && decodeEntry(u32[at + BLEND_ENTRY.code]).layer === 0)
      lean += table.lean * Math.max(entryWeight(blendLists, row, index, elapsed), 0);
  }
  return leanOf(gaitRow, lean, state.tables[0].hipHeight);
}

/** The body rolls about its direction of travel. That direction means little at a low speed, so the lean fades there. */
function leanOf(row: Float32Array, factor: number, hipHeight: number): Float64Array {
  const [x, z] = row;
  const speed = Math.hypot(x, z);
  if (speed === 0) return quatd.identity();
  const tangent = row[GAIT_ROW.bank] * factor * Math.min(speed / hipHeight, 1);
  return quatd.fromAxisAngle(
    [-x / speed, 0, -z / speed],
    (MAX_LEAN * tangent) / Math.hypot(MAX_LEAN, tangent),
  );
}
