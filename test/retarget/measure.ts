// Judges a retargeted clip from joint positions alone, by full matrices and three.js's maths.
import { Matrix4, Vector3 } from 'three';
import { modelMatrices } from '../../src/assets/pose.js';
import { sampleClip } from '../../src/assets/sample-pose.js';

const SIDES = ['Left', 'Right'];
const LIMBS = SIDES.flatMap((side) =>
  [
    ['UpperArm', 'LowerArm'],
    ['LowerArm', 'Hand'],
    ['UpperLeg', 'LowerLeg'],
    ['LowerLeg', 'Foot'],
  ].map((pair) => pair.map((bone) => side + bone)),
);
export const degrees = (a, b) => (a.angleTo(b) * 180) / Math.PI;

/** Reads a skeleton's bones in a space where it stands along +Y and faces +Z. `bones` maps bone to joint names. */
export function observer(skeleton, bones, toBody = new Matrix4(), restPose = skeleton.rest) {
  const view = (pose) => {
    const matrices = modelMatrices(skeleton.parents, pose);
    const matrix = (bone) =>
      new Matrix4().fromArray(matrices, skeleton.names.indexOf(bones[bone]) * 16).premultiply(toBody);
    const at = (bone) => new Vector3().setFromMatrixPosition(matrix(bone));
    const hips = at('LeftUpperLeg').lerp(at('RightUpperLeg'), 0.5);
    return { matrix, at, hips, line: (from, to) => at(to).sub(at(from)) };
  };
  const rest = view(restPose);
  const legs = LIMBS.filter(([bone]) => bone.endsWith('Leg'));
  return {
    rest,
    has: (...wanted) => wanted.every((bone) => bones[bone]),
    legLength: legs.reduce((sum, limb) => sum + rest.line(...limb).length() / 2, 0),
    pose: (clip, time) => view(sampleClip(clip, time)),
  };
}

export function frameTimes(clip, maxCount = Infinity) {
  const keys = clip.tracks.reduce(
    (longest, { times }) => (times.length > longest.length ? times : longest),
    [0],
  );
  const stride = Math.max(Math.ceil(keys.length / maxCount), 1);
  return Array.from(keys).filter((_, key) => key % stride === 0);
}

/** Where a bone's front has been carried to. At rest that is +Z, or for a bent limb where its hinge shows it. */
function front(rig, pose, [bone, next]) {
  const restLine = rig.rest.line(bone, next).normalize();
  const [upper, lower] = LIMBS.filter(
    ([name]) => name.replace('Lower', 'Upper') === bone.replace('Lower', 'Upper'),
  ).map((limb) => rig.rest.line(...limb));
  const hinge = bone.endsWith('Arm') ? upper.clone().cross(lower) : lower.clone().cross(upper);
  const restFront =
    degrees(upper, lower) > 30 ? hinge.cross(restLine) : new Vector3(0, 0, 1).projectOnPlane(restLine);
  const carried = pose.matrix(bone).multiply(rig.rest.matrix(bone).invert());
  return restFront.transformDirection(carried);
}

/**
 * The worst differences over `times`. Angles are in degrees, `travel` in leg lengths.
 */
export function compare(from, sourceClip, to, targetClip, times) {
  const worst = { direction: 0, twist: 0, palm: 0, travel: 0 };
  const note = (what, value) => (worst[what] = Math.max(worst[what], value));
  const [sourceStart, targetStart] = [from.pose(sourceClip, 0).hips, to.pose(targetClip, 0).hips];
  for (const time of times) {
    const [a, b] = [from.pose(sourceClip, time), to.pose(targetClip, time)];
    for (const limb of LIMBS) {
      note('direction', degrees(a.line(...limb), b.line(...limb)));
      note('twist', degrees(front(from, a, limb), front(to, b, limb)));
    }
    for (const side of SIDES) {
      const knuckles = [`${side}IndexProximal`, `${side}MiddleProximal`];
      if (from.has(...knuckles) && to.has(...knuckles))
        note('palm', degrees(a.line(...knuckles), b.line(...knuckles)));
    }
    const moved = (pose, start, rig) => pose.hips.clone().sub(start).setY(0).divideScalar(rig.legLength);
    note('travel', moved(a, sourceStart, from).distanceTo(moved(b, targetStart, to)));
  }
  return worst;
}

/** How far the lower foot is above where it stands, in leg lengths. `standing` maps 'Foot' and 'Toes' to heights. */
export function footClearance(rig, pose, standing) {
  const points = SIDES.flatMap((side) =>
    Object.entries(standing).map(([bone, height]) => pose.at(side + bone).y - height),
  );
  return Math.min(...points) / rig.legLength;
}

/**
 * The furthest that a target's foot moves, in leg lengths, during a contact: a tenth of a second or more in which
 * the source's ankle and toe, or its toe alone, stay within 0.5% of a leg length.
 */
export function worstSlide(from, sourceClip, to, targetClip, times) {
  const [sources, targets] = [
    times.map((time) => from.pose(sourceClip, time)),
    times.map((time) => to.pose(targetClip, time)),
  ];
  const result = { slide: 0, contacts: 0 };
  for (const side of SIDES) {
    const [ankle, toe] = [`${side}Foot`, `${side}Toes`];
    const hasToes = from.has(toe) && to.has(toe);
    for (const bones of hasToes ? [[ankle, toe], [toe]] : [[ankle]]) {
      const [a, b] = [sources, targets].map((poses) =>
        poses.map((pose) => bones.map((bone) => pose.at(bone))),
      );
      const moved = (points, start, frame) =>
        Math.max(...points[frame].map((point, i) => point.distanceTo(points[start][i])));
      for (let start = 0, end = 0; start < times.length; start = ++end) {
        while (end + 1 < times.length && moved(a, start, end + 1) < 0.005 * from.legLength) end++;
        if (times[end] - times[start] < 0.099) continue;
        result.contacts++;
        for (let frame = start; frame <= end; frame++)
          result.slide = Math.max(result.slide, moved(b, start, frame) / to.legLength);
      }
    }
  }
  return result;
}
