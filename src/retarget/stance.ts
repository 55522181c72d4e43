import { quatd, vec3d } from 'wgpu-matrix';
import { PhalanxError } from '../common/errors.js';
import { SIDES, type RigProfile } from '../humanoid/profile.js';
import { neutralRotations, swing, tPose } from './neutral-pose.js';
import { jointTracks, Posture, withAncestors, type Rotation, type Vector } from './posture.js';
import { bodyFrame, firstFrame, headwards, legLength, nearestAxis, referencePose } from './reference-pose.js';
import { pairOf, type Rig, type Stance } from './rig.js';

// Heights over the ground, in leg lengths.
const USUAL_TOE_HEIGHT = 0.02;
const USUAL_ANKLE_HEIGHT = 0.09;
const HIGHEST_TOE = 0.15;
const HIGHEST_ANKLE = 0.45;
const GROUND_SAMPLES = 96;

export const upAxis = (frame: Rotation): Vector => vec3d.transformQuat([0, 1, 0], frame);

function footJoints({ bones }: Rig): number[] {
  return SIDES.flatMap((side) => [bones.get(`${side}Foot`), bones.get(`${side}Toes`)]).filter(
    (joint) => joint !== undefined,
  );
}

function lowest(pose: Posture, joints: readonly number[], up: Vector): number {
  return Math.min(...joints.map((joint) => vec3d.dot(pose.positions[joint], up)));
}

/** The height that the lowest foot joint keeps coming down to in the rig's own clips. */
function heightOfSteps(rig: Rig, up: Vector): number | undefined {
  const feet = footJoints(rig);
  const legs = withAncestors(rig.skeleton, feet);
  const pose = new Posture(rig.skeleton);
  const clips = rig.clips.slice(0, 8);
  const heights = clips.flatMap((clip) => {
    const tracks = jointTracks(clip.tracks).filter(({ target }) => legs.includes(target));
    const count = Math.ceil(GROUND_SAMPLES / clips.length);
    const samples = Array.from({ length: count }, (_, i) => {
      pose.sample(tracks, ((i + 0.5) / count) * clip.duration);
      for (const joint of legs) pose.update(joint);
      return lowest(pose, feet, up);
    });
    pose.reset(tracks);
    return samples;
  });
  return heights.sort((a, b) => a - b)[heights.length >> 2];
}

/**
 * Motion capture may define its skeleton along one axis and perform along another. If the first frame
 * stands on the origin's plane in another direction, and is not lying on the floor, that direction is up.
 */
function frameOfMotion(rig: Rig, frame: Rotation, size: number): Rotation {
  const pose = firstFrame(rig);
  if (!pose) return frame;
  const [restUp, up] = [upAxis(frame), nearestAxis(headwards(rig, pose, 'Foot'))];
  const hipHeight = vec3d.dot(pose.middle(pairOf(rig, 'UpperLeg')), restUp) / size;
  const stands = Math.abs(lowest(pose, footJoints(rig), up)) < HIGHEST_TOE * size;
  const mayBeLying = restUp[1] > 0.9 && hipHeight > 0.05 && hipHeight < 0.3;
  if (!stands || mayBeLying || Math.abs(vec3d.dot(up, restUp)) > 0.5) return frame;
  return quatd.multiply(quatd.rotationTo(restUp, up), frame);
}

/** Measures a humanoid. Throws if its legs have no length. */
export function humanoidStance(operation: string, rig: Rig): Stance {
  const reference = referencePose(rig);
  const size = legLength(rig, reference);
  const restFrame = bodyFrame(rig, reference);
  if (!(size > 0) || !restFrame.every(Number.isFinite)) {
    throw new PhalanxError(
      'not-humanoid',
      `${operation}: the legs of ${rig.skeleton.name} have no length at rest. Check its scales and its bone map.`,
    );
  }
  const neutral = tPose(rig, reference, restFrame);
  const anchors = pairOf(rig, 'UpperLeg');
  const restUp = upAxis(restFrame);
  const feet = pairOf(rig, 'Foot');
  const toe = rig.bones.get('LeftToes');
  let toeDrop = 0;
  if (toe !== undefined) {
    const turn = quatd.multiply(neutral[feet[0]], quatd.conjugate(reference.rotations[feet[0]]));
    toeDrop =
      -vec3d.transformQuat(reference.direction(feet[0], toe), turn)[1] * reference.distance(feet[0], toe);
  }

  // The lowest foot joint as the rig rests, and as it would with straight legs.
  const hips = reference.middle(anchors);
  const ankles = [lowest(reference, feet, restUp), vec3d.dot(hips, restUp) - size];
  const levels = ankles.map((ankle) => ankle - toeDrop);
  const highest = (toe === undefined ? HIGHEST_ANKLE : HIGHEST_TOE) * size;
  const onGround = levels.filter((level) => level > -0.005 * size && level < highest);

  let frame = restFrame;
  let level = Math.min(...onGround);
  if (onGround.length === 0) {
    frame = frameOfMotion(rig, restFrame, size);
    const steps = heightOfSteps(rig, upAxis(frame)) ?? levels[1];
    const usual = (toe === undefined ? USUAL_ANKLE_HEIGHT : USUAL_TOE_HEIGHT) * size;
    // Steps far from both likely grounds are no steps: the performer swims, hangs or flies.
    const likely = Math.abs(steps - usual) < Math.abs(steps - levels[1]) ? usual : levels[1];
    level = Math.abs(steps - likely) < HIGHEST_TOE * size ? steps : likely;
  }
  const sole = { ankle: level + toeDrop, toe: level };
  const up = upAxis(frame);
  const origin = vec3d.addScaled(hips, up, sole.ankle - vec3d.dot(hips, up));
  return { rig, reference, frame, neutral, size, anchors, origin, sole };
}

/**
 * Measures two creatures of a custom profile, which are taken to stand along +Y and face the same way.
 * The source's rest pose is the neutral one, and the target's bones are swung to match it.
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
    neutral: neutralRotations(rig, profile, poses[i], frame, (bone, turn) => {
      const aim = aimed.find(({ name }) => name === bone)?.aim;
      if (i === 0 || aim === undefined) return turn;
      const [to, from] = rigs.map(({ bones }, k) => poses[k].direction(bones.get(bone)!, bones.get(aim)!));
      return swing(turn, from, to);
    }),
    size: sizes[i],
    anchors: [bodies[i], bodies[i]],
    origin: poses[i].positions[bodies[i]],
  }));
}
