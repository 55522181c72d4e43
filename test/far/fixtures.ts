// A crowd that is just large enough to share, at the largest size on screen that shares.
import { addCurves, createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { readDrawn } from '../../bench/hardware/drawn.js';
import { cycleClip } from '../../bench/humanoid.js';
import { lookAt } from '../crowd/fixtures.js';

export { readDrawn };
export const COUNT = 2100;
export const PROBES = ['Hand', 'Foot', 'Head'];
/** Without the other savings, so that all of the error is that of sharing. */
export const ONLY_POSES = { joints: 0, blends: 0, poses: 0.02 };

/** Pixels. Half a step of 1/120 s, at up to 7 m/s, with 10.5 pixels to a metre. */
export const CLIP_BOUND = 0.31;

const JOINTS = [
  ['Root', undefined, 0, 0, 0],
  ['Hips', 'Root', 0, 1, 0],
  ['Chest', 'Hips', 0, 0.4, 0],
  ['Head', 'Chest', 0, 0.4, 0],
  ['Arm', 'Chest', 0.2, 0.1, 0],
  ['Elbow', 'Arm', 0.3, 0, 0],
  ['Hand', 'Elbow', 0.3, 0, 0],
  ['Leg', 'Hips', 0.1, -0.1, 0],
  ['Knee', 'Leg', 0, -0.45, 0.02],
  ['Foot', 'Knee', 0, -0.45, -0.02],
];

/** A triangle whose first vertex is at a joint. */
export const probe = (skeleton, joint, more = {}) =>
  createMesh({ skeleton, name: joint, joint, positions: [0, 0, 0, 0.05, 0, 0, 0, 0.05, 0], ...more });

/**
 * In 'run' the hand reaches about 6 m/s. 'grow' takes the morph 'tall', which lifts the head's probe by 1 m, and the curve
 * 'glow' from 0 to 1 in a second.
 *
 * @param spareJoints They do nothing but take room in a pose, so that few poses fit the table.
 */
export function runner({ spareJoints = 0 } = {}) {
  const spares = Array.from({ length: spareJoints }, (_, index) => ({
    name: `Spare${index}`,
    parent: 'Root',
  }));
  const joints = JOINTS.map(([name, parent, ...translation]) => ({ name, parent, translation }));
  const skeleton = createSkeleton({ name: 'runner', joints: [...joints, ...spares], morphs: ['tall'] });
  const ramp = { times: [0, 1], values: [0, 1] };
  const grow = createClip({ name: 'grow', skeleton, tracks: [{ morph: 'tall', ...ramp }] });
  const cycles = [
    { name: 'walk', duration: 1.2, swing: 0.2 },
    { name: 'run', duration: 0.8, swing: 0.35 },
    { name: 'wave', duration: 1.5, swing: 0.45 },
  ].map((options) => {
    const cycle = cycleClip(skeleton, { ...options, lean: true });
    return { ...cycle, tracks: cycle.tracks.filter(({ target }) => target < JOINTS.length) };
  });
  const lift = { morphTargets: [{ morph: 'tall', positions: [0, 1, 0, 0, 1, 0, 0, 1, 0] }] };
  const meshes = PROBES.map((joint) => probe(skeleton, joint, joint === 'Head' ? lift : {}));
  return createCharacter({
    skeleton,
    meshes,
    clips: [...cycles, addCurves(grow, [{ name: 'glow', ...ramp }])],
  });
}

/** A camera from which a character near the origin has this share of the screen's height. */
export function viewAtSize({ drawing }, screenSize = 0.017) {
  return [lookAt([0, 0, drawing.size / screenSize / (2 * Math.tan(Math.PI / 6))], [0, 0, 0])];
}

/** Within a metre of the origin, each with its own heading. */
export function spawnScattered(crowd, random, count = COUNT) {
  const position = Float32Array.from({ length: count * 3 }, () => random() * 2 - 1);
  return crowd.spawnMany(count, { position, yaw: Float32Array.from({ length: count }, () => random() * 7) });
}

export const every = (ids, step) => ids.filter((_, index) => index % step === 0);
export const isShared = (crowd, drawn) => drawn.page >= crowd.poser.gpu.target.pages.length;
export const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

/** Pixels that a length covers on a screen 1,080 pixels high, for a character at the default threshold. */
export const inPixels = ({ drawing }, metres) => (metres / drawing.size) * 0.02 * 1080;

/** The farthest that a drawn probe is from the CPU's exact pose, in pixels. All the characters must share. */
export async function errorInPixels(crowd, ids, joints = PROBES) {
  const drawn = await readDrawn(crowd, ids);
  if (!drawn.every((each) => each && isShared(crowd, each)))
    throw new Error('Not all are drawn with a shared pose.');
  const errors = drawn.flatMap(({ points }, index) =>
    joints.map((joint, mesh) => distance(points[mesh], crowd.jointMatrix(ids[index], joint).slice(12, 15))),
  );
  return inPixels(crowd, Math.max(...errors));
}

/**
 * Takes a picture of a crowd, and another once all its characters share poses, however large they are.
 * It spawns enough others out of sight for that.
 */
export async function shootBeforeAndAfterSharing(crowd, shoot) {
  crowd.spawnMany(COUNT, { position: [0, -5000, 0] });
  const before = await shoot();
  crowd.setLimits({ animationLod: { joints: 0, poses: 1000 } });
  await crowd.engine.sync();
  const after = await shoot();
  const drawn = (await readDrawn(crowd, crowd.ids())).filter(Boolean);
  if (drawn.length === 0 || !drawn.every((each) => isShared(crowd, each))) throw new Error('Not all share.');
  return [before, after];
}
