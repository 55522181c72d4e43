// A chain that bends in one plane, so that its tip has a closed form at any time of a clip of any length.
import { createCharacter, createClip, createSkeleton } from 'phalanx-gpu';

const JOINTS = 16;
const BONE = 0.1;

export const chain = createSkeleton({
  name: 'chain',
  joints: Array.from({ length: JOINTS + 1 }, (_, joint) => ({
    name: joint === JOINTS ? 'tip' : `link${joint}`,
    ...(joint > 0 && { parent: `link${joint - 1}`, translation: [0, BONE, 0] }),
  })),
});

/** Radians. It is slow, so that straight lines between keys stay within microns of it, and it never repeats. */
const angleAt = (seconds, joint, seed) => 0.1 * Math.sin(seconds * (0.11 + joint / 97) + joint + seed);

export function tipAt(seconds, seed = 0) {
  const tip = [0, 0, 0];
  for (let joint = 0, angle = 0; joint < JOINTS; joint++) {
    angle += angleAt(seconds, joint, seed);
    tip[0] -= BONE * Math.sin(angle);
    tip[1] += BONE * Math.cos(angle);
  }
  return tip;
}

/** At 30 Hz, a segment is about 17 s. */
export function bendClip(name, seconds, { seed = 0, hertz = 30, tracks = [] } = {}) {
  const times = Float32Array.from({ length: seconds * hertz + 1 }, (_, key) => key / hertz);
  const bends = Array.from({ length: JOINTS }, (_, joint) => {
    const values = new Float32Array(times.length * 4);
    times.forEach((time, key) => {
      values[key * 4 + 2] = Math.sin(angleAt(time, joint, seed) / 2);
      values[key * 4 + 3] = Math.cos(angleAt(time, joint, seed) / 2);
    });
    return { joint, path: 'rotation', times, values };
  });
  return createClip({ name, skeleton: chain, tracks: [...bends, ...tracks] });
}

/** 2.2 million frames of 16 tracks, whose keys share no times. */
export function oversizeClip(name) {
  const keys = 140_000;
  const values = new Float32Array(keys * 3).map((_, at) => at % 2);
  const tracks = Array.from({ length: JOINTS }, (_, target) => ({
    path: 'scale',
    target,
    interpolation: 'linear',
    times: new Float32Array(keys).map((_, key) => (key + target / JOINTS) / 32),
    values,
  }));
  return { ...createClip({ name, skeleton: chain, tracks: [], duration: keys / 32 }), tracks };
}

export const chainWith = (...clips) => createCharacter({ skeleton: chain, clips });

/** Metres between where the GPU has a character's tip and where it should be. */
export async function tipError(crowd, id, expected, space = 'model') {
  const matrix = await crowd.readJoints(id, { space, joints: ['tip'] });
  return Math.hypot(...expected.map((value, axis) => value - matrix[12 + axis]));
}
