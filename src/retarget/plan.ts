// In: two rigs. Out: the retarget plan, which holds all that depends only on their skeletons. Applying it to a pose
// takes only the steps listed at `RetargetPlan`, so a shader can do it as well as pose-solver.ts.
import { quatd, vec3d } from '../common/math/index.js';
import type { Sliced } from '../common/sliced.js';
import { isWithin } from '../humanoid/joint-tree.js';
import {
  fingerBones,
  FINGERS,
  humanoidProfile,
  SIDES,
  SPINE_BONES,
  type RigProfile,
} from '../humanoid/profile.js';
import { describeGuesses } from './guesses.js';
import { holdJoints } from './held-joints.js';
import { forearmAxis, knucklesOf } from './forearm.js';
import { evaluationOrder, findParentConstraints, type ParentConstraint } from './parent-constraints.js';
import { keptJoints, type KeptJoint } from './kept-joints.js';
import { measureHulls } from './leg-hulls.js';
import { findPalms } from './palm.js';
import type { Rotation, Vector } from './posture.js';
import type { Legs, Rig, Stance, TargetLegs } from './rig.js';
import { heelOf, withSoles } from './sole.js';
import { creatureStances, humanoidStance } from './stance.js';

/** A source joint, and what converts its model-space rotation `q` into a target joint's: `pre · q · post`. */
export interface RotationSource {
  readonly joint: number;
  readonly post: Rotation;
}

export interface BoneCorrection {
  readonly bone: string;
  /** The target joint. */
  readonly target: number;
  readonly source: RotationSource;
  /** For a spine or neck bone that lies between two of the source's: slerp towards this one by `weight`. */
  readonly blend?: RotationSource & { readonly weight: number };
  /**
   * For a limb bone. Its rotation already takes `axis` to the direction between source joints `from` and `to`,
   * unless the source translates those joints. A last swing then makes up the difference.
   */
  readonly aim?: { readonly from: number; readonly to: number; readonly axis: Vector };
}

/**
 * Maps a point of the source to the target: `target = targetOrigin + scale · pre · (source - sourceOrigin)`, in
 * model space.
 */
export interface PositionMapping {
  /** The target joint that is moved. */
  readonly joint: number;
  /** The source's point is midway between these two joints, which may be the same. */
  readonly sourceAnchors: readonly [number, number];
  readonly targetAnchors: readonly [number, number];
  readonly sourceOrigin: Vector;
  readonly targetOrigin: Vector;
}

/**
 * Plain data. Given the source's pose in model space, the target's is made in six steps:
 *
 * 1. Give each of `bones` its model-space rotation.
 * 2. Visit the target's joints in `order`. A joint in `bones` takes that rotation, a joint with a parent constraint
 *    moves with its constraint parent, and `root` takes its position. Other joints keep their local transforms.
 * 3. Shift `body.joint`, and all that moves with it, until the target's anchors are where `body` puts them.
 * 4. Optionally shift it along `legs.target.up` too, so that the lower foot clears the ground as the source's does.
 * 5. Rotate each of `legs.target.heels`, and then of its `soles`, that reaches too low towards flat.
 * 6. Raise the body until `legs.target.knees` and `feet` are out of the ground.
 *
 * A joint's model-space rotation is the product of the local rotations. Scales, even negative ones, do not affect it.
 */
export interface RetargetPlan {
  /** From the source's model space to the target's: corrects the up axis and the facing. */
  readonly pre: Rotation;
  /** Target units per source unit: the ratio of leg lengths. */
  readonly scale: number;
  readonly bones: readonly BoneCorrection[];
  /** Absent unless both skeletons have a root bone; all travel then goes to the body. */
  readonly root?: PositionMapping;
  readonly body: PositionMapping;
  readonly constraints: readonly ParentConstraint[];
  /** The constrained joints whose constraint parent is not their own parent. */
  readonly followers: readonly number[];
  /** The target joints that the steps touch, each after its parent and its constraint parent. */
  readonly order: readonly number[];
  /** For humanoids. */
  readonly legs?: { readonly source: Legs; readonly target: TargetLegs };
  /** Target joints that play no bone, and take the local motion of the source's joints of the same names. */
  readonly kept: readonly KeptJoint[];
  /** What had to be guessed. */
  readonly warnings: readonly string[];
}

/** For each target bone that the source can drive: one or two source bones, and the weight of the second. */
function pairBones(profile: RigProfile, source: Rig, target: Rig): Map<string, [string, string?, number?]> {
  const pairs = new Map<string, [string, string?, number?]>();
  for (const { name } of profile.bones)
    if (source.bones.has(name) && target.bones.has(name)) pairs.set(name, [name]);
  if (profile !== humanoidProfile) return pairs;

  // The top spine bones are paired. The target's other spine bones are spread evenly along the source's spine.
  const [from, to] = [source, target].map(({ bones }) => SPINE_BONES.filter((bone) => bones.has(bone)));
  to.forEach((bone, i) => {
    const middle = Math.max(((i + 0.5) * from.length) / to.length - 0.5, 0);
    const at = i === to.length - 1 ? from.length - 1 : Math.min(middle, from.length - 1);
    pairs.set(bone, at % 1 === 0 ? [from[at]] : [from[Math.floor(at)], from[Math.ceil(at)], at % 1]);
  });
  if (target.bones.has('Neck') && !source.bones.has('Neck')) pairs.set('Neck', [from.at(-1)!, 'Head', 0.5]);

  const fingers = FINGERS.slice(1).map(fingerBones);
  for (const side of SIDES) {
    const [forearm, hand] = [`${side}LowerArm`, `${side}Hand`];
    if (!source.bones.has(hand)) {
      if (target.bones.has(hand)) pairs.set(hand, [forearm]);
    } else if (!target.bones.has(hand) && knucklesOf(target, side).length > 0) {
      // A forearm that holds the fingers must twist with the hand. Its aim keeps it along the source's forearm.
      pairs.set(forearm, [hand]);
    }
    // A finger that the source's hand lacks curls with its neighbour, rather than sticking out of a fist.
    fingers.forEach((finger, i) => {
      const nearest = [i, i - 1, i + 1, i - 2, i - 3].find((other) =>
        source.bones.has(side + fingers[other]?.[0]),
      );
      finger.forEach((bone, segment) => {
        const leader = side + fingers[nearest!]?.[segment];
        if (target.bones.has(side + bone) && source.bones.has(leader)) pairs.set(side + bone, [leader]);
      });
    });
  }
  return pairs;
}

/**
 * Rigs that split a bone in two put its twist, or a wrist's bend, on the later part, which so has the whole rotation.
 */
function lastPartOf(source: Rig, profile: RigProfile, kept: readonly KeptJoint[]): (bone: string) => number {
  const { parents } = source.skeleton;
  const palms = profile === humanoidProfile ? findPalms(source) : undefined;
  const taken = new Set([...source.bones.values(), ...kept.map((joint) => joint.source)]);
  return (bone) => {
    const joint = source.bones.get(bone)!;
    if (!palms) return joint;
    const next = source.bones.get(profile.bones.find(({ name }) => name === bone)!.aim!);
    const part = /(Arm|Leg)$/.test(bone) ? parents[next!] : (palms.get(joint) ?? -1);
    return isWithin(parents, part, joint) && !taken.has(part) ? part : joint;
  };
}

/** The unit vector from a target's bone to the `next`, in the bone's axes, if the rig shows it. */
function aimAxis(
  { rig, reference }: Stance,
  bone: string,
  next: string,
  isHumanoid: boolean,
): Vector | undefined {
  const [joint, end] = [rig.bones.get(bone)!, rig.bones.get(next)];
  if (end !== undefined)
    return vec3d.transformQuat(reference.direction(joint, end), quatd.conjugate(reference.rotations[joint]));
  const axis = isHumanoid ? forearmAxis(rig, next.replace('Hand', ''), reference) : undefined;
  return axis && vec3d.lengthSq(axis) > 0 ? axis : undefined;
}

const hasToes = (bones: ReadonlyMap<string, number>): boolean =>
  SIDES.every((side) => bones.has(`${side}Toes`));

function targetLegs(stance: Stance, source: Rig, bendsToes: boolean): TargetLegs {
  // A skeleton that follows itself must match exactly, even where its own clips dig in. So its mesh is not looked at.
  const isCopy = source.skeleton === stance.rig.skeleton;
  const hulls = measureHulls(isCopy ? { ...stance, rig: { ...stance.rig, meshes: [] } } : stance);
  const [left, right] = hulls.feet.map(([foot]) => (bendsToes ? heelOf(stance, foot) : undefined));
  return { ...withSoles(stance, bendsToes), ...hulls, heels: left && right && [left, right] };
}

/** Both rigs must have every bone that the profile requires. */
export function* planRetarget(
  operation: string,
  profile: RigProfile,
  source: Rig,
  target: Rig,
): Sliced<RetargetPlan> {
  const isHumanoid = profile === humanoidProfile;
  const stances = isHumanoid ? [] : creatureStances(profile, source, target);
  for (const rig of isHumanoid ? [source, target] : []) {
    stances.push(humanoidStance(operation, rig));
    yield;
  }
  const [from, to] = stances;
  const pairs = pairBones(profile, source, target);
  const driven = new Map([...pairs.keys()].map((bone) => [bone, target.bones.get(bone)!]));
  const followers = findParentConstraints(profile, to, driven);
  const scale = to.size / from.size;
  const moved = [...driven.values(), ...followers.map(({ joint }) => joint)];
  const kept = keptJoints(profile, from, to, scale, moved);
  const held = isHumanoid ? holdJoints(to, new Set([...moved, ...kept.map((joint) => joint.target)])) : [];
  const constraints = [...followers, ...held];
  const sourceJoint = lastPartOf(source, profile, kept);

  const bones = [...pairs].map(([bone, [first, second, weight]]): BoneCorrection => {
    const joint = driven.get(bone)!;
    const rotationSource = (name: string): RotationSource => ({
      joint: sourceJoint(name),
      post: quatd.multiply(quatd.conjugate(from.neutral[sourceJoint(name)]), to.neutral[joint]),
    });
    const next = profile.bones.find(({ name }) => name === bone)!.aim!;
    const mayAim = source.bones.has(next) && (!isHumanoid || /(Arm|Leg)$/.test(bone));
    const axis = mayAim && aimAxis(to, bone, next, isHumanoid);
    return {
      bone,
      target: joint,
      source: rotationSource(first),
      blend: second === undefined ? undefined : { ...rotationSource(second), weight: weight! },
      aim: axis ? { from: source.bones.get(bone)!, to: source.bones.get(next)!, axis } : undefined,
    };
  });

  yield;
  const legs = from.legs && {
    source: hasToes(source.bones) ? from.legs : withSoles(from, false),
    target: targetLegs(to, source, hasToes(driven)),
  };

  const [sourceRoot, root] = [source.bones.get(profile.root!)!, driven.get(profile.root!)];
  return {
    pre: quatd.multiply(to.frame, quatd.conjugate(from.frame)),
    scale,
    bones,
    root:
      root === undefined
        ? undefined
        : {
            joint: root,
            sourceAnchors: [sourceRoot, sourceRoot],
            targetAnchors: [root, root],
            sourceOrigin: from.rootOrigin!,
            targetOrigin: to.rootOrigin!,
          },
    body: {
      joint: driven.get(profile.body)!,
      sourceAnchors: from.anchors,
      targetAnchors: to.anchors,
      sourceOrigin: from.origin,
      targetOrigin: to.origin,
    },
    constraints,
    followers: followers.map(({ joint }) => joint),
    order: evaluationOrder(
      target.skeleton,
      [...target.bones.values(), ...(to.legs?.joints.flat() ?? [])],
      constraints,
    ),
    legs,
    kept,
    warnings: [...describeGuesses(from, 'source'), ...describeGuesses(to, 'target')],
  };
}
