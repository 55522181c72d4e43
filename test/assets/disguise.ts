// One body in other files: other units, axes, names and nodes above it. The maths is three.js's.
import { createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { Euler, Matrix4, Quaternion, Vector3 } from 'three';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { seededRandom } from '../support/random.js';

/** Name, parent and offset in metres, in a T-pose. */
export const BODY = [
  ['Hips', '', 0, 0.95, 0], ['Spine', 'Hips', 0, 0.12, 0], ['Spine1', 'Spine', 0, 0.18, 0],
  ['Neck', 'Spine1', 0, 0.22, 0], ['Head', 'Neck', 0, 0.1, 0],
  ...[['Left', 1], ['Right', -1]].flatMap(([s, x]) => [
    [`${s}Arm`, 'Spine1', 0.18 * x, 0.17, 0], [`${s}ForeArm`, `${s}Arm`, 0.28 * x, 0, 0], [`${s}Hand`, `${s}ForeArm`, 0.26 * x, 0, 0],
    [`${s}UpLeg`, 'Hips', 0.09 * x, -0.05, 0], [`${s}Leg`, `${s}UpLeg`, 0, -0.42, 0.01],
    [`${s}Foot`, `${s}Leg`, 0, -0.4, -0.01], [`${s}ToeBase`, `${s}Foot`, 0, -0.08, 0.13],
  ]),
]; // prettier-ignore

/** Poses are XYZ Euler angles by joint, from the T-pose. `travel` moves the hips, in metres. */
export const A_POSE = { LeftArm: [0, 0, -0.8], RightArm: [0, 0, 0.8] };

export function randomPose(seed, rows = BODY) {
  const random = seededRandom(seed);
  const three = () => [random() - 0.5, random() - 0.5, random() - 0.5];
  return Object.fromEntries([...rows.map(([name]) => name), 'travel'].map((name) => [name, three()]));
}

const turn = (angles = [0, 0, 0]) => new Matrix4().makeRotationFromEuler(new Euler(...angles));
const scaled = (factor) => new Matrix4().makeScale(factor, factor, factor);

/** Each joint's frame in metres, by name, with the axes of model space in the T-pose. */
export function posedBody(pose, rows = BODY) {
  const frames = new Map();
  for (const [name, parent, ...offset] of rows) {
    const at = new Vector3(...offset).add(new Vector3(...((!parent && pose.travel) || [0, 0, 0])));
    frames.set(
      name,
      turn(pose[name])
        .setPosition(at)
        .premultiply(frames.get(parent) ?? new Matrix4()),
    );
  }
  return frames;
}

function split(matrix) {
  const parts = [new Vector3(), new Quaternion(), new Vector3()];
  matrix.decompose(...parts);
  const [translation, rotation, scale] = parts.map((part) => part.toArray());
  return { translation, rotation, scale };
}

/**
 * Options, all optional:
 * - `rows`: the joints, as in BODY; `only`: the names to keep; `rest`: a pose
 * - `unit`: joint units per metre; `axes`: a seed for random joint axes, or Euler angles by joint; `prefix`: of names
 * - `nodes`: [name, Euler angles, scale] for each node above the hips
 * - `space`: a Matrix4 from metres to the file's model space
 */
export function disguise(options = {}) {
  const { rows = BODY, rest = {}, unit = 1, axes = {}, prefix = '', space = new Matrix4() } = options;
  const { name = 'rig', nodes = [['Armature', [0, 0, 0], 1 / unit]], only, morphs } = options;
  const kept = rows.filter(([joint]) => !only || only.includes(joint));
  const random = typeof axes === 'number' && seededRandom(axes);
  const ownAxes = new Map(
    rows.map(([joint]) => [
      joint,
      turn(random ? [random() * 7, random() * 7, random() * 7] : axes[joint]).multiply(scaled(1 / unit)),
    ]),
  );
  const above = nodes.map(([, angles, scale = 1]) => turn(angles).multiply(scaled(scale)));
  const top = above.reduce((all, matrix) => all.multiply(matrix), new Matrix4());
  const locals = (pose) => {
    const frames = posedBody(pose, rows);
    const model = (joint) => space.clone().multiply(frames.get(joint)).multiply(ownAxes.get(joint));
    return kept.map(([joint, parent]) => {
      const hasParent = kept.some(([other]) => other === parent);
      const local = (hasParent ? model(parent) : top.clone()).invert().multiply(model(joint));
      return {
        name: prefix + joint,
        parent: hasParent ? prefix + parent : nodes.at(-1)?.[0],
        ...split(local),
      };
    });
  };
  const skeleton = createSkeleton({
    name,
    joints: [
      ...nodes.map(([node], i) => ({ name: node, parent: i - 1, ...split(above[i]) })),
      ...locals(rest),
    ],
    morphs,
  });
  return {
    skeleton,
    /** A key for each pose, one second apart. */
    clip(poses, { name = 'motion', paths = ['translation', 'rotation', 'scale'], ...more } = {}) {
      const keys = poses.map(locals);
      const tracks = keys[0].flatMap(({ name: joint }, i) =>
        paths.map((path) => ({
          joint,
          path,
          times: [...poses.keys()],
          values: keys.flatMap((key) => key[i][path]),
        })),
      );
      return createClip({ name, skeleton, tracks, ...more });
    },
    /** A triangle on each of the joints, bound at rest. `garmentAt` gives its vertices in any pose. */
    garment(joints, more = {}) {
      const positions = garmentAt(joints, rest, rows).flatMap((point) => point.applyMatrix4(space).toArray());
      const indices = joints.flatMap((joint) => Array(3).fill(skeleton.joint(prefix + joint)));
      return createMesh({
        skeleton,
        name: 'garment',
        positions,
        joints: indices,
        weights: indices.map(() => 1),
        ...more,
      });
    },
  };
}

export function garmentAt(joints, pose, rows = BODY) {
  const frames = posedBody(pose, rows);
  const corners = [[0.05, 0.02, 0], [0, 0.06, 0.01], [0.01, 0, 0.07]]; // prettier-ignore
  return joints.flatMap((joint) =>
    corners.map((corner) => new Vector3(...corner).applyMatrix4(frames.get(joint))),
  );
}

/** Each joint's model matrix at a time of a clip. */
export function playedMatrices(clip, time) {
  const { translations, rotations, scales } = sampleClip(clip, time);
  const matrices = [];
  clip.skeleton.parents.forEach((parent, joint) => {
    const local = new Matrix4().compose(
      new Vector3().fromArray(translations, joint * 3),
      new Quaternion().fromArray(rotations, joint * 4),
      new Vector3().fromArray(scales, joint * 3),
    );
    matrices.push(local.premultiply(matrices[parent] ?? new Matrix4()));
  });
  return matrices;
}

/** A mesh's vertices at a time of a clip. */
export function skinned({ positions, joints, weights, skin }, clip, time = 0) {
  const matrices = playedMatrices(clip, time);
  return Array.from({ length: positions.length / 3 }, (_, vertex) => {
    const sum = new Vector3();
    for (let at = vertex * 4; at < vertex * 4 + 4; at++) {
      const point = new Vector3().fromArray(positions, vertex * 3);
      point.applyMatrix4(new Matrix4().fromArray(skin.inverseBinds, joints[at] * 16));
      sum.addScaledVector(point.applyMatrix4(matrices[skin.joints[joints[at]]]), weights[at]);
    }
    return sum;
  });
}

export const worstGap = (points, wanted) =>
  Math.max(...points.map((point, i) => point.distanceTo(wanted[i])));

/** A seeded choice of options for `disguise`, all of which leave the body where it is in model space. */
export function randomDisguise(seed) {
  const random = seededRandom(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const unit = pick([1, 100, 39.37]);
  const angles = () => pick([[0, 0, 0], [Math.PI / 2, 0, 0], [0, Math.PI, 0], [random(), random(), random()]]); // prettier-ignore
  const nodes = pick([[], ['Armature'], ['Rig'], ['Scene', 'Armature']]);
  return {
    unit,
    axes: pick([{}, seed]),
    prefix: pick(['', 'mixamorig:', 'mixamorig7']),
    nodes: nodes.map((node) => [node, angles(), pick([1, 1 / unit])]),
  };
}
