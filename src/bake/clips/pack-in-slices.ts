import type { Clip } from '../../assets/clip.js';
import type { CharacterShape } from '../rig/character-shape.js';
import { ClipTables } from './clip-tables.js';

/** Packs every segment of a clip, and awaits `pause` after each. */
export async function packInSlices(
  operation: string,
  shape: CharacterShape,
  clip: Clip,
  pause: () => Promise<void>,
): Promise<void> {
  const tables = ClipTables.of(operation, shape, clip);
  for (let segment = 0; segment < tables.segmentCount; segment++) {
    tables.table(operation, segment);
    await pause();
  }
}
