// Gaits whose feet are planted by construction, and disguises that change how a file says a motion but not the motion.
import { createClip, createSkeleton } from 'phalanx-gpu';
import { Matrix4, Quaternion, Vector3 } from 'three';

export const DEGREE = Math.PI / 180;
const [X, Y] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0)];
const DOWN = new Vector3(0, -1, 0);
export const aboutY = (angle) => new Quaternion().setFromAxisAngle(Y, angle);
const aboutX = (angle) => new Quaternion().setFromAxisAngle(X, angle);

const BONE = 0.45;
const SIDES = { Left: 1, Right: -1 };

/** A person of 1.7 m on a root, who faces +Z. */
export const person = createSkeleton({
  name: 'person',
  joints: [
    ['Root', undefined, 0, 0, 0],
    ['Hips', 'Root', 0, 1, 0],
    ['Spine', 'Hips', 0, 0.2, 0],
    ['Neck', 'Spine', 0, 0.3, 0],
    ['Head', 'Neck', 0, 0.1, 0],
    ...Object.entries(SIDES).flatMap(([side, x]) => [
      [`${side}Arm`, 'Spine', 0.18 * x, 0.25, 0],
      [`${side}ForeArm`, `${side}Arm`, 0.28 * x, 0, 0],
      [`${side}Hand`, `${side}ForeArm`, 0.26 * x, 0, 0],
      [`${side}UpLeg`, 'Hips', 0.1 * x, -0.02, 0],
      [`${side}Leg`, `${side}UpLeg`, 0, -BONE, 0],
      [`${side}Foot`, `${side}Leg`, 0, -BONE, 0],
      [`${side}ToeBase`, `${side}Foot`, 0, -0.08, 0.13],
    ]),
  ].map(([name, parent, ...translation]) => ({ name, parent, translation })),
});

/** Where a body is after moving for a time at a velocity in its own space, while it turns at a rate. */
export function frameAfter([x, z], yawRate, seconds) {
  const yaw = yawRate * seconds;
  const chord = yaw === 0 ? seconds : (2 * Math.sin(yaw / 2)) / yawRate;
  const position = new Vector3(x, 0, z).multiplyScalar(chord).applyQuaternion(aboutY(yaw / 2));
  return new Matrix4().compose(position, aboutY(yaw), new Vector3(1, 1, 1));
}

const rotationOf = (matrix) => new Quaternion().setFromRotationMatrix(matrix);

/** The local rotations of a thigh, a shin and a foot that put the foot on `target`, in the hips' space. */
function reach(target, x) {
  const toAnkle = new Vector3().setFromMatrixPosition(target).sub(new Vector3(0.1 * x, -0.02, 0));
  const bend = Math.acos(toAnkle.length() / (2 * BONE));
  const thigh = new Quaternion().setFromUnitVectors(DOWN, toAnkle.normalize()).multiply(aboutX(-bend));
  const shin = aboutX(2 * bend);
  return [thigh, shin, thigh.clone().multiply(shin).invert().multiply(rotationOf(target))];
}

/**
 * A gait of `person`. The left foot lands at `phase` of each stride and the right half a stride later, and each stays
 * down for `duty` of it. `carrier` is the joint that travels, if any. Angles are in radians.
 */
export function gait({
  name = 'gait',
  velocity = [0, 1],
  yawRate = 0,
  stride = 1,
  cycles = 1,
  duty = 0.6,
  phase = 0,
  carrier = undefined,
  keysPerStride = 30,
  /** How many keys at the end are left out. */
  missing = 0,
  /** The whole clip faces this way. */
  heading = 0,
  hipsYaw = 0,
  headYaw = 0,
  sway = { yaw: 0, side: 0, phase: 0 },
  /** Maps the clip's share of time to the share of its motion that is done. */
  pace = (share) => share,
} = {}) {
  const duration = stride * cycles;
  const keys = keysPerStride * cycles;
  const times = Array.from({ length: keys + 1 - missing }, (_, key) => (duration * key) / keys);
  const frameAt = (seconds) => frameAfter(velocity, yawRate, seconds);
  const footAt = (seconds, x) => {
    const landing = phase + (x > 0 ? 0 : 0.5);
    const step = Math.floor(seconds / stride - landing);
    const swing = Math.max((seconds / stride - landing - step - duty) / (1 - duty), 0);
    const eased = swing * swing * (3 - 2 * swing);
    return frameAt((step + landing + duty / 2 + eased) * stride)
      .multiply(new Matrix4().makeRotationY(hipsYaw))
      .multiply(new Matrix4().makeTranslation(0.1 * x, 0.08 + 0.12 * Math.sin(Math.PI * swing), 0));
  };
  const values = new Map();
  const key = (track, value) => values.set(track, [...(values.get(track) ?? []), ...value.toArray()]);
  for (const time of times) {
    const seconds = pace(time / duration) * duration;
    const wave = Math.sin((2 * Math.PI * seconds) / stride + sway.phase);
    const hips = new Matrix4().makeRotationY(hipsYaw + sway.yaw * wave).setPosition(sway.side * wave, 0.8, 0);
    const frame = new Matrix4().makeRotationY(heading).multiply(frameAt(carrier ? seconds : 0));
    const locals = carrier === 'Root' ? { Root: frame, Hips: hips } : { Hips: frame.multiply(hips) };
    for (const [joint, matrix] of Object.entries(locals)) {
      key(`${joint} translation`, new Vector3().setFromMatrixPosition(matrix));
      key(`${joint} rotation`, rotationOf(matrix));
    }
    key('Spine rotation', aboutY(headYaw - hipsYaw - sway.yaw * wave));
    for (const [side, x] of Object.entries(SIDES)) {
      const target = frameAt(seconds).multiply(hips).invert().multiply(footAt(seconds, x));
      reach(target, x).forEach((rotation, i) =>
        key(`${side}${['UpLeg', 'Leg', 'Foot'][i]} rotation`, rotation),
      );
    }
  }
  const tracks = [...values].map(([track, list]) => {
    const [joint, path] = track.split(' ');
    return { joint, path, times, values: list };
  });
  return createClip({ name, skeleton: person, tracks });
}

/** Nodes of a scene, in units of the body's size, that have nothing to do with the body. */
const STRAYS = [
  { name: 'Camera', translation: [4.3, 2.9, 4.1] },
  { name: 'Camera_Orientation', parent: 'Camera', translation: [0, 0, 0] },
  { name: 'Light', translation: [2.4, 3.5, -0.6] },
  { name: 'Producer Bottom', translation: [0, -23, 0] },
];

/**
 * The clip as another exporter would write it: under wrapper nodes, in another `unit`, perhaps Z-up, and perhaps beside
 * the cameras and lights of a scene of `strays` units. All that it shows is turned by `yaw` and enlarged by `scale`.
 */
export function disguise(clip, { yaw = 0, scale = 1, unit = 1, isZUp = false, strays = 0, prefix = '' }) {
  const [scene, model, axes] = ['Scene', 'Model', 'Axes'].map((name) => prefix + name);
  const { names, parents, rest } = clip.skeleton;
  const tilt = aboutX(isZUp ? Math.PI / 2 : 0);
  const convert = (path, joint, value) => {
    const isTop = parents[joint] < 0;
    if (path === 'rotation' && isTop)
      return tilt
        .clone()
        .multiply(new Quaternion(...value))
        .toArray();
    if (path !== 'translation') return [...value];
    const moved = new Vector3(...value).multiplyScalar(unit);
    return (isTop ? moved.applyQuaternion(tilt) : moved).toArray();
  };
  const skeleton = createSkeleton({
    joints: [
      { name: scene },
      ...STRAYS.filter(() => strays > 0).map(({ translation, ...node }) => ({
        ...{ parent: scene, ...node },
        translation: translation.map((value) => value * strays * scale),
      })),
      { name: model, parent: scene, rotation: aboutY(yaw).toArray(), scale: Array(3).fill(scale / unit) },
      { name: axes, parent: model, rotation: tilt.clone().invert().toArray() },
      ...names.map((name, joint) => ({
        name,
        parent: names[parents[joint]] ?? axes,
        translation: convert('translation', joint, rest.translations.subarray(joint * 3, joint * 3 + 3)),
        rotation: convert('rotation', joint, rest.rotations.subarray(joint * 4, joint * 4 + 4)),
        scale: rest.scales.subarray(joint * 3, joint * 3 + 3),
      })),
    ],
  });
  const tracks = clip.tracks
    .filter(({ path }) => path !== 'morph')
    .map(({ target, path, times, values, interpolation }) => {
      const width = path === 'rotation' ? 4 : 3;
      const converted = Array.from({ length: values.length / width }, (_, i) =>
        convert(path, target, values.subarray(i * width, (i + 1) * width)),
      );
      return { joint: names[target], path, times, interpolation, values: converted.flat() };
    });
  return createClip({ name: clip.name, skeleton, duration: clip.duration, tracks });
}

/** @param size About the body's size, for the strays. */
export function randomDisguise(random, size) {
  return {
    yaw: (random() - 0.5) * 2 * Math.PI,
    scale: 10 ** (4 * random() - 2),
    unit: [1, 100, 39.37][Math.floor(3 * random())],
    isZUp: random() < 0.5,
    strays: random() < 0.5 ? size : 0,
  };
}

/** A velocity `[x, z]` of a disguised clip, as the clip itself would have it. */
export function undisguised([x, z], { yaw = 0, scale = 1 }) {
  const velocity = new Vector3(x, 0, z).applyQuaternion(aboutY(-yaw)).divideScalar(scale);
  return [velocity.x, velocity.z];
}
