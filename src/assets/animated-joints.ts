import type { Clip } from './clip.js';

/** The joints whose value changes in some clip. Exporters give tracks to joints that stay still, too. */
export function animatedJoints(clips: readonly Clip[]): Set<number> {
  const joints = new Set<number>();
  for (const { tracks } of clips) {
    for (const { path, target, times, values } of tracks) {
      if (path === 'morph' || joints.has(target)) continue;
      const stride = values.length / times.length;
      if (values.some((value, at) => Math.abs(value - values[at % stride]) > 1e-5)) joints.add(target);
    }
  }
  return joints;
}
