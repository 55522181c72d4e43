// In: a rig. Out: its `Stance`: the reference pose, the facing, the size and the height of the ground.
import { PhalanxError } from '../common/errors.js';
import { quatd, vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { ARM_BONES, type RigProfile } from '../humanoid/profile.js';
import { asymmetry, centreOf, legLength } from './body-lines.js';
import { flattened, UP } from './directions.js';
import { NeutralEstimate } from './estimate-neutral.js';
import { measureLegs } from './ground.js';
import { sampleMotion, type MotionSamples } from './motion-samples.js';
import { neutralRotations, swing, tPose } from './neutral-pose.js';
import { findOrientation, type Orientation } from './orientation.js';
import { Posture, type ModelPose, type Rotation, type Vector } from './posture.js';
import { findReference, MAX_RIGGING_DEVIATION, type Reference } from './reference-pose.js';
import { pairOf, type Rig, type Stance } from './rig.js';

/** In leg lengths: how much nearer to the origin than to the reference pose clips must start, to be centred on it. */
const CLEARLY_NEARER = 0.25;

/** The rotation that takes the body in the reference pose onto the file's axes. */
const straightening = ({ frame, poseFrame }: Orientation): Rotation =>
  quatd.multiply(frame, quatd.conjugate(poseFrame));

function neutralOf(
  rig: Rig,
  { pose, isPosed }: Reference,
  poseFrame: Rotation,
  samples: MotionSamples,
  up: Vector,
): Rotation[] {
  // Arms that differ were posed, and may have been rolled. Then the clips show better how the elbows hinge.
  const areArmsPosed = samples.frames.length > 0 && asymmetry(rig, pose, ARM_BONES) > MAX_RIGGING_DEVIATION;
  if (!isPosed && !areArmsPosed) return tPose(rig, pose, poseFrame);
  const estimate = new NeutralEstimate(rig, pose, samples, up);
  const known = [...estimate.rotations].filter(
    ([bone]) => isPosed || (estimate.hinges.has(bone) && bone.endsWith('Arm')),
  );
  const neutral = tPose(rig, pose, poseFrame, new Map(known));
  if (isPosed) estimate.alignParts(neutral);
  return neutral;
}

/** A root that is no part of the body may or may not have been turned with it. Its clips show which. */
function neutralRoot(
  root: number,
  pose: ModelPose,
  orientation: Orientation,
  { starts }: MotionSamples,
): Rotation {
  const rest = pose.rotations[root];
  const rotation = best([rest, quatd.multiply(straightening(orientation), rest)], (candidate) =>
    starts.reduce((sum, start) => sum + Math.abs(quatd.dot(candidate, start.pose.rotations[root])), 0),
  )!;
  return quatd.multiply(quatd.conjugate(orientation.frame), rotation);
}

/** Whether the reference pose was left somewhere by an action, so that the character's own place is the origin. */
function isDisplaced(rig: Rig, { pose, isPosed }: Reference, up: Vector, { starts }: MotionSamples): boolean {
  const margin = CLEARLY_NEARER * legLength(rig, pose);
  const level = (of: ModelPose): Vector => flattened(centreOf(rig, of), up);
  const startsAtOrigin = (start: ModelPose): boolean =>
    vec3d.length(level(start)) + margin < vec3d.distance(level(start), level(pose));
  return isPosed || starts.filter((start) => startsAtOrigin(start.pose)).length > starts.length / 2;
}

/** Measures a humanoid. Throws if its legs have no length. */
export function humanoidStance(operation: string, rig: Rig): Stance {
  const samples = sampleMotion(rig);
  const reference = findReference(rig, samples);
  const { pose, isPosed } = reference;
  const size = legLength(rig, pose);
  const orientation = size > 0 ? findOrientation(rig, reference, samples) : undefined;
  if (!orientation?.poseFrame.every(Number.isFinite)) {
    throw new PhalanxError(
      'not-humanoid',
      `${operation}: the legs of ${rig.skeleton.name} have no length at rest. Check its scales and its bone map.`,
    );
  }
  const { frame, poseFrame } = orientation;
  const up = vec3d.transformQuat(UP, frame);
  const neutral = neutralOf(rig, reference, poseFrame, samples, up);
  const root = rig.bones.get('Root');
  if (root !== undefined) neutral[root] = neutralRoot(root, pose, orientation, samples);
  const legs = measureLegs(rig, reference, orientation, neutral, samples);

  // If the reference pose is turned or lies down, the hip joints have rotated about the pelvis with it.
  const pelvis = pose.positions[rig.bones.get('Hips')!];
  const toCentre = vec3d.transformQuat(
    vec3d.subtract(centreOf(rig, pose), pelvis),
    straightening(orientation),
  );
  const isAway = isDisplaced(rig, reference, up, samples);
  const centre = isAway ? vec3d.create() : flattened(vec3d.add(pelvis, toCentre), up);
  const rootAt = pose.positions[root!];
  return {
    rig,
    reference: pose,
    isPosed,
    isDoubtful: orientation.isDoubtful,
    frame,
    neutral,
    size,
    anchors: pairOf(rig, 'UpperLeg'),
    origin: vec3d.addScaled(centre, up, legs.levels.ankle),
    rootOrigin: rootAt && isAway ? vec3d.scale(up, vec3d.dot(rootAt, up)) : rootAt,
    legs,
  };
}

/**
 * Measures two creatures of a custom profile, which are taken to stand along +Y and face the same way.
 * The source's rest pose is the neutral pose, and the target's bones are swung to match it.
 */
export function creatureStances(profile: RigProfile, source: Rig, target: Rig): Stance[] {
  const rigs = [source, target];
  const poses = rigs.map(({ skeleton }) => new Posture(skeleton));
  const aimed = profile.bones.filter(({ name, aim }) =>
    rigs.every(({ bones }) => bones.has(name) && bones.has(aim!)),
  );
  const bodies = rigs.map(({ bones }) => bones.get(profile.body)!);
  const lengths = rigs.map(({ bones }, i) =>
    aimed.reduce((sum, { name, aim }) => sum + poses[i].distance(bones.get(name)!, bones.get(aim!)!), 0),
  );
  const heights = bodies.map((body, i) => poses[i].positions[body][1]);
  const sizes = [heights, lengths].find((pair) => pair.every((size, i) => size > lengths[i] * 0.01)) ?? [
    1, 1,
  ];
  const frame = quatd.identity();

  return rigs.map((rig, i) => ({
    rig,
    reference: poses[i],
    frame,
    neutral: neutralRotations(rig, profile, poses[i], frame, (bone, correction) => {
      const aim = aimed.find(({ name }) => name === bone)?.aim;
      if (i === 0 || aim === undefined) return correction;
      const [to, from] = rigs.map(({ bones }, k) => poses[k].direction(bones.get(bone)!, bones.get(aim)!));
      return swing(correction, from, to);
    }),
    size: sizes[i],
    anchors: [bodies[i], bodies[i]],
    origin: poses[i].positions[bodies[i]],
    rootOrigin: poses[i].positions[rig.bones.get(profile.root!)!],
  }));
}
