// What a crowd has asked of its modifiers so far. Kernels are compiled without the code and the loads for anything else,
// and are replaced when it asks for more.
import { CHANNEL } from '../../bake/clips/table-layout.js';
import { evenRestScale } from '../../bake/rig/bind-frame.js';
import { DATA } from '../../modifiers/stack/stack-data.js';
import type { Stack, StackEntry } from '../../modifiers/stack/stack.js';
import type { CrowdGpu } from '../crowd-gpu.js';

/** Constants of a modifier's shader. */
export type ModifierFeatures = {
  /** False while every live joint keeps its rest scale, and that is the same along all axes. */
  readonly hasScales: boolean;
  /** No character has any of the later targets. */
  readonly usedTargetCount: number;
  readonly hasTargetBuffer: boolean;
};

/** Whether the skeleton, a modifier or a clip that the crowd has loaded gives a live joint more than an even rest scale. */
export function needsScales({ data, rig }: CrowdGpu, { live, setsScales }: Stack): boolean {
  const { channels } = rig.streamer.resident.motion;
  const isScaled = (joint: number): boolean =>
    (channels[joint] & (1 << CHANNEL.scale)) !== 0 || evenRestScale(data.shape.skeleton, joint) === undefined;
  return setsScales || live.joints.some(isScaled);
}

/** The first target always counts, so that setting it compiles nothing. */
export function usedTargetCount({ program, rows, data }: StackEntry): number {
  const isUsed = (target: number): boolean => {
    // The modifier's own target, and then where the user's buffer has one.
    const at = (DATA.targets + target * 2) * 4;
    return rows.end > 4 + target * 4 || data.subarray(at, at + 8).some(Boolean);
  };
  let count = program.targets.length;
  while (count > 1 && !isUsed(count - 1)) count--;
  return count;
}
