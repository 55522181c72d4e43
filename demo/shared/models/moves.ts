// The clips that the mannequin does not come with, made from its own clips.
import { createClip, trimClip, type Character, type Clip, type Track, type TrackOptions } from 'phalanx-gpu';
import { mat4, quat, vec3, type Mat4 } from 'wgpu-matrix';
import { loadMannequin } from '../mannequin.js';
import { restMatrix } from './rest-pose.js';
import type { Vector } from './shapes.js';

/** Where a right arm's upper arm and forearm point in model space, and radians of wrist. A left arm mirrors it. */
type Arm = [upper: Vector, lower: Vector, wrist?: number];
type ArmKeys = [seconds: number, arm: Arm][];

const CARRY: Arm = [
  [-0.06, -1, -0.1],
  [-0.35, 0.12, 1],
];
const GUARD: Arm = [
  [-0.4, -1, 0.25],
  [0.35, 0.05, 1],
];
const RAISED: Arm = [[-0.45, 1, 0.35], [-0.1, 1, 0.05], -1.2];
const PUMPED: Arm = [[-0.7, 0.1, 0.6], [-0.1, 1, 0.3], -1.1];
const WAVE_IN: Arm = [
  [-1, 0.25, 0.3],
  [0.25, 1, 0.1],
];
const WAVE_OUT: Arm = [
  [-1, 0.2, 0.3],
  [-0.7, 1, 0.2],
];
const WOUND_UP: Arm = [
  [-0.6, 0.7, 0.3],
  [0.1, 0.8, -0.6],
];
const STRIKING: Arm = [[-0.1, 0, 1], [0.05, 0.25, 1], -0.8];
const STRUCK: Arm = [[0.2, -0.8, 0.7], [0.5, -0.5, 0.8], -0.9];

const evenly = (step: number, ...arms: Arm[]): ArmKeys => arms.map((arm, index) => [index * step, arm]);
const CHEER = evenly(0.3, PUMPED, RAISED, PUMPED, RAISED, RAISED, PUMPED);

const GESTURES: Record<string, { right: ArmKeys; left?: ArmKeys }> = {
  carry: { right: [[0, CARRY]], left: [[0, GUARD]] },
  cheer: { right: CHEER, left: CHEER },
  wave: { right: evenly(0.25, WAVE_OUT, WAVE_IN, WAVE_OUT, WAVE_IN, WAVE_OUT, WAVE_IN, WAVE_OUT, WAVE_IN) },
  slash: {
    right: [
      [0, CARRY],
      [0.35, WOUND_UP],
      [0.5, STRIKING],
      [0.6, STRUCK],
      [1, CARRY],
    ],
  },
};

/**
 * The mannequin with more clips: `strafeLeft`, `strafeRight`, `back`, `leap` (which goes on into `land`),
 * `collapse`, and for the arms alone `carry`, `cheer`, `wave` and `slash`.
 */
export async function loadActor(): Promise<Character> {
  const actor = await loadMannequin();
  const { clips } = actor;
  const walk = clips.get('walk');
  clips.set('strafeLeft', turnLegs(walk, 1.4));
  clips.set('strafeRight', turnLegs(walk, -1.4));
  clips.set('back', { ...walk, tracks: walk.tracks.map(reverse) });
  clips.set('leap', addArc(trimClip(clips.get('jump'), 0, 0.75)));
  clips.set('collapse', collapse(clips.get('idle')));
  for (const name of Object.keys(GESTURES)) clips.set(name, gesture(name, clips.get('idle')));
  return actor;
}

function mapKeys(track: Track, change: (value: Float32Array, key: number) => ArrayLike<number>): Track {
  const width = track.values.length / track.times.length;
  const values = new Float32Array(track.values.length);
  track.times.forEach((_, key) =>
    values.set(change(track.values.subarray(key * width, (key + 1) * width), key), key * width),
  );
  return { ...track, values };
}

/** The hips rotate sideways, and the spine rotates back so that the head still faces forward. */
function turnLegs(walk: Clip, yaw: number): Clip {
  const spine = ['spine', 'chest', 'upperChest', 'neck'];
  const hipsYaw = quat.fromAxisAngle([0, 1, 0], yaw);
  const unwind = quat.fromAxisAngle([0, 1, 0], -yaw / spine.length);
  const tracks = walk.tracks.map((track) => {
    const joint = walk.skeleton.names[track.target];
    if (track.path !== 'rotation') return track;
    if (joint === 'hips') return mapKeys(track, (rotation) => quat.multiply(hipsYaw, rotation));
    return spine.includes(joint) ? mapKeys(track, (rotation) => quat.multiply(rotation, unwind)) : track;
  });
  return { ...walk, tracks };
}

/** Backward from half-way, so that the same foot is in the air as in the forward walk. The keys are evenly spaced. */
function reverse(track: Track): Track {
  const steps = track.times.length - 1;
  const width = track.values.length / track.times.length;
  return mapKeys(track, (_, key) => {
    const from = steps && (Math.round(steps * 1.5) - key) % steps;
    return track.values.subarray(from * width, (from + 1) * width);
  });
}

/** The jump clip stays on the ground, for a game's physics to lift, so this adds the height. */
function addArc(jump: Clip): Clip {
  const shares = Array.from({ length: 13 }, (_, key) => key / 12);
  const times = shares.map((share) => 0.08 + share * (jump.duration - 0.1));
  const values = shares.flatMap((share) => [0, 2.8 * share * (1 - share), 0]);
  const { skeleton } = jump;
  const arc = createClip({
    name: 'arc',
    skeleton,
    tracks: [{ joint: 'root', path: 'translation', times, values }],
  });
  return {
    ...jump,
    tracks: [...arc.tracks, ...jump.tracks.filter(({ target }) => target !== skeleton.joint('root'))],
  };
}

/** It falls on its back in the idle's first pose, lies there, and sinks out of sight. */
function collapse({ skeleton, tracks: idleTracks }: Clip): Clip {
  const times = [0, 0.2, 0.4, 0.55, 0.65, 2, 3];
  const tilts = [0, 0.15, 0.55, 1.05, 1.55, 1.55, 1.55];
  const heights = [0, 0, 0.03, 0.08, 0.12, 0.12, -0.35];
  const root = skeleton.joint('root');
  const upright = skeleton.rest.rotations.subarray(root * 4, root * 4 + 4);
  const rotations = tilts.flatMap((tilt) => [
    ...quat.multiply(quat.fromAxisAngle([1, 0, 0], -tilt), upright),
  ]);
  const pose = idleTracks
    .filter(({ target }) => target !== root)
    .map(
      ({ target, path, times, values }) =>
        ({
          joint: target,
          path,
          times: [0],
          values: values.slice(0, values.length / times.length),
        }) as TrackOptions,
    );
  return createClip({
    name: 'collapse',
    skeleton,
    tracks: [
      { joint: root, path: 'rotation', times, values: rotations },
      { joint: root, path: 'translation', times, values: heights.flatMap((y) => [0, y, 0]) },
      ...pose,
    ],
  });
}

function gesture(name: string, { skeleton, tracks: idleTracks }: Clip): Clip {
  const tracks = Object.entries(GESTURES[name]).flatMap(([side, keys]) => {
    const shoulder = restMatrix(skeleton, skeleton.joint(`${side}Shoulder`));
    const poses = keys.map(([, arm]) => armRotations(shoulder, arm, side === 'left' ? -1 : 1));
    return ['UpperArm', 'LowerArm', 'Hand'].map((bone, index): TrackOptions => ({
      joint: side + bone,
      path: 'rotation',
      times: keys.map(([seconds]) => seconds),
      values: poses.flatMap((pose) => pose[index]),
    }));
  });
  const fists = idleTracks
    .filter(
      ({ path, target }) =>
        path === 'rotation' && /Thumb|Index|Middle|Ring|Little/.test(skeleton.names[target]),
    )
    .map(({ target, values }): TrackOptions => ({
      joint: target,
      path: 'rotation',
      times: [0],
      values: values.slice(0, 4),
    }));
  return createClip({ name, skeleton, tracks: name === 'wave' ? tracks : [...tracks, ...fists] });
}

/** Each of the mannequin's arm bones lies along its own +Y, and bends about its own X. */
function armRotations(shoulder: Mat4, [upper, lower, wrist = 0]: Arm, mirror: number): Vector[] {
  const [along, onward] = [upper, lower].map(([x, y, z]) => vec3.normalize([x * mirror, y, z]));
  const hinge = vec3.normalize(vec3.cross(along, onward));
  const upperArm = mat4.create(...hinge, 0, ...along, 0, ...vec3.cross(hinge, along), 0, 0, 0, 0, 1);
  return [
    quat.fromMat(mat4.multiply(mat4.inverse(shoulder), upperArm)),
    quat.fromAxisAngle([1, 0, 0], vec3.angle(along, onward)),
    quat.fromAxisAngle([1, 0, 0], wrist),
  ].map((rotation) => [...rotation]);
}
