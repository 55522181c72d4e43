// The disguises that add joints to an EditableRig, or remove some. Each takes the rig and a `dice`.
// An added joint has a `label(name)`, which is called once the bones have their final names.
import { Vector3 } from 'three';

const SIDES = [
  ['Left', 'L', 1],
  ['Right', 'R', -1],
];
const LONG_BONES = { UpperArm: 'LowerArm', LowerArm: 'Hand', UpperLeg: 'LowerLeg', LowerLeg: 'Foot' };

/** `(bone, [left, up, forward])` to a model-space position. The offset is in lengths from the hip joints to the head. */
function placer(rig) {
  const at = (bone) => rig.position(rig.bone(bone));
  const up = at('Head').sub(at('LeftUpperLeg').lerp(at('RightUpperLeg'), 0.5));
  const left = at('LeftUpperArm').sub(at('RightUpperArm')).projectOnPlane(up).setLength(up.length());
  const forward = left.clone().cross(up).setLength(up.length());
  return (bone, [x, y, z]) =>
    at(bone).addScaledVector(left, x).addScaledVector(up, y).addScaledVector(forward, z);
}

/** A chain of `count` joints on a bone, from `start` in equal steps. */
function addChain(rig, bone, { start, step, count, label }) {
  const place = placer(rig);
  let parent = rig.bone(bone);
  for (let i = 0; i < count; i++) {
    const offset = start.map((value, axis) => value + i * step[axis]);
    parent = rig.add(parent, place(bone, offset), { label: () => label(i + 1) });
  }
}

/** The limb bones whose next bone is their child, with that child. */
function wholeBones(rig) {
  return SIDES.flatMap(([side]) =>
    Object.entries(LONG_BONES)
      .map((pair) => pair.map((bone) => rig.bone(side + bone)))
      .filter(([joint, next]) => next?.parent === joint),
  );
}

export const JOINT_DISGUISES = {
  /** The fingers hang from the forearm, or the arm ends there. The wrist's motion is lost. */
  noWrists(rig, dice) {
    const keepsFingers = dice.chance(0.5);
    for (const [side] of SIDES) {
      const [forearm, hand] = [rig.bone(`${side}LowerArm`), rig.bone(`${side}Hand`)];
      if (!rig.isWithin(hand, forearm)) continue;
      const isFinger = (joint) =>
        joint !== undefined && joint !== hand && (joint.bone || isFinger(joint.parent));
      const isKept = (joint) => keepsFingers && rig.isWithin(joint, hand) && isFinger(joint);
      const removed = rig.joints.filter((joint) => rig.isWithin(joint.parent, forearm) && !isKept(joint));
      for (const joint of removed.reverse()) rig.dissolve(joint);
    }
  },

  /** A bone from the middle of the pelvis to each thigh. */
  spacers(rig, dice) {
    const name = dice.pick(['$HipJoint', 'Hip.$', 'pelvis_$', 'Leg_Root_$', '$_leg_connector', 'buttock.$']);
    const drop = dice.pick([0, 0, dice.between(0, 1)]);
    const [left, right] = SIDES.map(([side]) => rig.bone(`${side}UpperLeg`));
    const middle = rig.position(left).lerp(rig.position(right), 0.5);
    const position = rig.position(rig.bone('Hips')).lerp(middle, drop);
    if (left.parent !== right.parent) return;
    rig.insertAbove(left, position, { label: () => name.replace('$', 'L') });
    rig.insertAbove(right, position, { label: () => name.replace('$', 'R') });
  },

  /** Each limb bone in two halves, as Rigify makes them. */
  splitLimbs(rig, dice) {
    const suffix = dice.pick(['.001', '.001', '001', '_2', '_twist', 'Roll']);
    const share = dice.pick([0.5, dice.between(0.35, 0.6)]);
    for (const [joint, next] of wholeBones(rig)) {
      // Fingers beside the hand would be left on the first half.
      if (rig.children(joint).filter((child) => rig.children(child).length > 0).length > 2) continue;
      const position = rig.position(joint).lerp(rig.position(next), share);
      rig.insertAbove(next, position, { label: () => joint.name + suffix });
    }
  },

  /** Twist bones beside each limb bone's child. */
  twistBones(rig, dice) {
    const suffix = dice.pick(['_twist_0', 'Twist', '_roll']);
    const [count, isChain] = [dice.pick([1, 2]), dice.chance(0.5)];
    for (const [joint, next] of wholeBones(rig)) {
      for (let i = 1, parent = joint; i <= count; i++) {
        const position = rig.position(joint).lerp(rig.position(next), i / (count + 1));
        const twist = rig.add(parent, position, { label: () => joint.name + suffix + i });
        if (isChain) parent = twist;
      }
    }
  },

  /** Up to as long as the arms. */
  ears(rig, dice) {
    const [length, angle, count] = [dice.between(0.3, 1), dice.between(-1, 1.4), dice.pick([3, 4])];
    const name = dice.pick(['Ear#.$', '$_ear_0#', 'Antenna#_$', 'pigtail.$.00#']);
    for (const [, letter, x] of SIDES) {
      const step = [x * Math.cos(angle), Math.sin(angle), 0].map((value) => (value * length) / (count - 1));
      const label = (n) => name.replace('$', letter).replace('#', n);
      addChain(rig, 'Head', { start: [0.14 * x, 0.2, 0], step, count, label });
    }
  },

  tail(rig, dice) {
    const step = [0, dice.between(-0.2, 0.1), -dice.between(0.1, 0.3)];
    addChain(rig, 'Hips', {
      start: [0, 0, -0.15],
      step,
      count: dice.pick([3, 5, 8]),
      label: (n) => `Tail${n}`,
    });
  },

  /** Strands round the hips, up to as long as the legs. */
  skirt(rig, dice) {
    const [length, count, pairs] = [dice.between(0.5, 1.2), dice.pick([3, 4]), dice.pick([1, 2, 4])];
    const [bone, name] = [dice.pick(['Hips', 'Hips', 'Spine']), dice.pick(['Skirt', 'coat', 'LegCloth'])];
    for (const [, letter, x] of SIDES) {
      for (let pair = 0; pair < pairs; pair++) {
        const angle = (Math.PI * (pair + 0.5)) / pairs;
        const [out, ahead] = [x * Math.sin(angle), Math.cos(angle)];
        const step = [0.3 * out, -1, 0.3 * ahead].map((value) => (value * length) / (count - 1));
        const label = (n) => `${name}_${pair}_${n}_${letter}`;
        addChain(rig, bone, { start: [0.25 * out, 0, 0.2 * ahead], step, count, label });
      }
    }
  },

  /** A node under each main bone that holds its mesh: at the model's origin, at the joint, or near it. */
  meshNodes(rig, dice) {
    const suffix = dice.pick(['_Geo', '_mesh', 'Shape', '_1']);
    const place = placer(rig);
    const position = dice.pick([
      () => new Vector3(),
      (bone) => place(bone, [0, 0, 0]),
      (bone) => place(bone, [0, 0.02, 0]),
    ]);
    for (const joint of rig.joints.filter(({ bone }) => /(Hips|Spine|Head|Arm|Hand|Leg|Foot)$/.test(bone)))
      rig.add(joint, position(joint.bone), { label: () => joint.name + suffix });
  },

  /** The rest of a scene: a camera rig and a light, and a camera on the head. */
  cameras(rig, dice) {
    const place = placer(rig);
    const somewhere = () => place('Hips', [dice.between(-4, 4), dice.between(0, 3), dice.between(-4, 4)]);
    let parent;
    for (const name of ['CameraRig', 'CameraArm', 'Camera'])
      parent = rig.add(parent, somewhere(), { label: () => name });
    rig.add(undefined, somewhere(), { label: () => 'Left_Light' });
    if (dice.chance(0.5))
      rig.add(rig.bone('Head'), place('Head', [0, 0.1, 0.2]), { label: () => 'HeadCamera' });
  },
};
