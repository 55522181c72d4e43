import recordWgsl from '../../shaders/adapter-support/record.wgsl?raw';
import type { CrowdDrawing } from '../index.js';
import { renameIdentifiers } from '../wgsl/rename.js';

/** The drawing contract's WGSL, which is the same for every crowd. */
export type ContractWgsl = Pick<CrowdDrawing, 'wgsl' | 'previousWgsl'>;

/** Declares `phalanxRecord`, which reads the lists of `IndirectDraws` from `phalanxLists`. */
export const RECORD_WGSL: string = recordWgsl;

const PREFIX = 'phalanx';

/** Changes every name like `phalanxSkin` to `phalanxPreviousSkin`, so that the code reads the previous pose. */
export function forPreviousPose(code: string): string {
  return renameIdentifiers(code, (name) =>
    name.startsWith(PREFIX) ? `${PREFIX}Previous${name.slice(PREFIX.length)}` : undefined,
  );
}
