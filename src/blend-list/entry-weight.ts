import type { RowTable } from '../common/row-table.js';
import { ALIVE, BLEND_ENTRY, BLEND_LIST, DRIVERS, EASING_WORDS } from './layout.js';

/**
 * An entry's weight `elapsed` seconds after its list's stamp, before any gait's share.
 *
 * @param row The offset of the list, in words.
 */
export function entryWeight({ u32, f32 }: RowTable, row: number, index: number, elapsed: number): number {
  const at = row + BLEND_LIST.words + index * BLEND_ENTRY.words;
  let slope = f32[at + BLEND_ENTRY.slope];
  if (u32[at + BLEND_ENTRY.drivers] & DRIVERS.isEased) {
    const length = u32[row + BLEND_LIST.count] & (ALIVE - 1);
    const easing = row + BLEND_LIST.words + length * BLEND_ENTRY.words + index * EASING_WORDS;
    slope += (f32[easing] + f32[easing + 1] * elapsed) * elapsed;
  }
  return f32[at + BLEND_ENTRY.weight] + slope * elapsed;
}
