// Where the parts of a record are, in the layout of record-layout.ts.
import { MORPHS_PER_ENTRY } from '../clips/table-layout.js';
import { BLOCK_SLOTS, ENTRY_STRIDE, HEADER_COLUMN, type RecordLayout } from './record-layout.js';

/** The room that a header with these columns takes, its outfit included. Its address is `outfitLength` past the start. */
export function headerLength({ outfitLength }: RecordLayout, columns: number): number {
  let length = outfitLength + (columns & HEADER_COLUMN.matrix ? 4 : 3);
  for (const column of Object.values(HEADER_COLUMN)) if (columns & column) length++;
  return length;
}

export function poseOfSlot({ recordStride }: RecordLayout, slot: number): number {
  const lane = slot % BLOCK_SLOTS;
  return (slot - lane) * recordStride + lane * 3;
}

export function recordOfSlot({ recordStride, poseLength, outfitLength }: RecordLayout, slot: number): number {
  return slot * recordStride + (BLOCK_SLOTS - (slot % BLOCK_SLOTS)) * poseLength + outfitLength;
}

/** From the start of a pose to one of its skinning matrices. */
export function entryOffset({ weightCells }: RecordLayout, entry: number): number {
  return (weightCells + entry) * ENTRY_STRIDE;
}

/** From the start of a pose to a morph's weight or a curve, in floats. Weights are in yzw, so it is never 0. */
export function weightWord(morph: number): number {
  const entry = Math.floor(morph / MORPHS_PER_ENTRY);
  return (Math.floor(entry / 3) * ENTRY_STRIDE + (entry % 3)) * 4 + 1 + (morph % MORPHS_PER_ENTRY);
}
