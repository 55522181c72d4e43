// How the kept records of still characters join a pose. These are types only: src/still has the code.
import type { Commands } from '../passes/commands.js';
import type { PoseTarget } from './pose-target.js';

export interface PinnedRecords {
  /** Whether any palette slot is pinned. */
  readonly hasPins: boolean;
  /** The characters that have a pinned slot. */
  readonly pinCount: number;
  /** Call before the crowd's frame is copied. Returns how many palette slots the pose needs. */
  preparePose(maxPosed: number, liveCount: number): number;
  /** After culling: marks the entries of the visible list whose records are kept. */
  encode(commands: Commands): void;
  /** After a readback pose: replaces the poses of still characters with their kept records. */
  copyTo(commands: Commands, target: PoseTarget): void;
  release(): void;
  destroy(): void;
}
