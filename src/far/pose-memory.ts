import type { CrowdGpu } from '../gpu/crowd-gpu.js';

/** The memory that a crowd's poses get, in bytes. A pose of 64 joints takes 3.2 KB. */
export interface PoseMemory {
  /** The most for the shared poses of a far page. */
  readonly sharedBytes: number;
  /** The least for the poses of their own, which grow by demand. */
  readonly ownBytes: number;
}

const MIB = 2 ** 20;
const USUAL: PoseMemory = { sharedBytes: 24 * MIB, ownBytes: 32 * MIB };
/** A million characters must fit in 256 MiB, of which their rows take nearly 240. */
const HUGE: PoseMemory = { sharedBytes: 12 * MIB, ownBytes: 4 * MIB };
const HUGE_COUNT = 750_000;

export function poseMemory({ slotEnd }: CrowdGpu): PoseMemory {
  return slotEnd > HUGE_COUNT ? HUGE : USUAL;
}
