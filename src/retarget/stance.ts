// In: a rig. Out: its `Stance`: the reference pose, the facing, the size and the height of the ground.
import { PhalanxError } from '../common/errors.js';
import { quatd, vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { LEG_BONES, SIDES, type RigProfile } from '../humanoid/profile.js';
import { neutralRotations, swing, tPose } from './neutral-pose.js';
import { jointTracks, Posture, withAncestors, type Rotation, type Vector } from './posture.js';
import {
  bodyFrame,
  firstFrame,
  headwards,
  legLength,
  nearestAxis,
  referencePose,
  poseDeviation,
} from './reference-pose.js';
import { pairOf, type Rig, type Stance } from './rig.js';

// Heights over the ground, in leg lengths.
const USUAL_TOE_HEIGHT = 0.02;
const USUAL_ANKLE_HEIGHT = 0.09;
const MAX_TOE_HEIGHT = 0.15;
const MAX_ANKLE_HEIGHT = 0.45;
const MAX_HALF_BODY = 0.25;

const MAX_STANDING_DEVIATION = 0.3;
const GROUND_SAMPLES = 96;

const upAxis = (frame: Rotation): Vector => vec3d.transformQuat([0, 1, 0], frame);

/** The toe joint; or, for a foot without one, a joint that marks its tip; or else the ankle. */
function toeOf(rig: Rig, side: string, pose: Posture, frame: Rotation): number {
  const foot = rig.bones.get(`${side}Foot`)!;
  const tips = [...rig.skeleton.parents.keys()].filter((joint) => rig.skeleton.parents[joint] === foot);
  const tip = best(tips, (joint) => {
    const [, up, forward] = vec3d.transformQuat(pose.direction(foot, joint), quatd.conjugate(frame));
    return up < 0.1 && forward > 0.5 ? pose.distance(foot, joint) : -Infinity;
  });
  return rig.bones.get(`${side}Toes`) ?? tip ?? foot;
}

function lowest(pose: Posture, joints: readonly number[], up: Vector): number {
  return Math.min(...joints.map((joint) => vec3d.dot(pose.positions[joint], up)));
}

/** The height that the lowest foot joint keeps coming down to in the rig's own clips. */
function heightOfSteps(rig: Rig, feet: readonly number[], up: Vector): number | undefined {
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
function frameOfMotion(rig: Rig, feet: readonly number[], frame: Rotation, size: number): Rotation {
  if (rig.clips.length === 0) return frame;
  const pose = firstFrame(rig.clips[0]);
  const [restUp, up] = [upAxis(frame), nearestAxis(headwards(rig, pose, 'Foot'))];
  const hipHeight = vec3d.dot(pose.middle(pairOf(rig, 'UpperLeg')), restUp) / size;
  const stands = Math.abs(lowest(pose, feet, up)) < MAX_TOE_HEIGHT * size;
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
  const joints = SIDES.map((side) => [
    ...LEG_BONES.map((bone) => rig.bones.get(side + bone)!),
    toeOf(rig, side, reference, restFrame),
  ]);
  const [, , ankle, toe] = joints[0];
  const flatten = quatd.multiply(neutral[ankle], quatd.conjugate(reference.rotations[ankle]));
  const toeDrop =
    -vec3d.transformQuat(reference.direction(ankle, toe), flatten)[1] * reference.distance(ankle, toe);

  // The toes' height as the rig rests, and as it would be with straight legs. Either may stand on the origin's plane.
  const hips = reference.middle(anchors);
  const restUp = upAxis(restFrame);
  const asItRests = lowest(reference, pairOf(rig, 'Foot'), restUp) - toeDrop;
  const straightened = vec3d.dot(hips, restUp) - size - toeDrop;
  const highest = (toe === ankle ? MAX_ANKLE_HEIGHT : MAX_TOE_HEIGHT) * size;
  const restsFlat = vec3d.transformQuat(restUp, flatten)[1] > 0.9999;
  const standing = (restsFlat ? [asItRests, straightened] : [straightened, asItRests]).filter(
    (level) => level > -0.005 * size && level < highest,
  );

  let [frame, ground, toeLevel] = [restFrame, 0, standing[0]];
  if (standing.length === 0) {
    const feet = joints.flatMap((leg) => leg.slice(2));
    frame = frameOfMotion(rig, feet, restFrame, size);
    const steps = heightOfSteps(rig, feet, upAxis(frame)) ?? straightened;
    const usual = (toe === ankle ? USUAL_ANKLE_HEIGHT : USUAL_TOE_HEIGHT) * size;
    // Steps far from both likely grounds are not steps: the performer swims, hangs or flies.
    const likely = Math.abs(steps - usual) < Math.abs(steps - straightened) ? usual : straightened;
    toeLevel = Math.abs(steps - likely) < MAX_TOE_HEIGHT * size ? steps : likely;
    ground = toeLevel - usual;
  }
  const up = upAxis(frame);
  const ankleLevel = toeLevel + toeDrop;
  const halfBody = Math.min(reference.distance(...anchors) / 2, MAX_HALF_BODY * size);
  const levels = { ground, ankle: ankleLevel, toe: toeLevel, lying: Math.max(ankleLevel, ground + halfBody) };
  const kneeAxes = anchors.map((hip) => vec3d.transformQuat([0, 0, 1], quatd.conjugate(neutral[hip])));
  // If the motion is along another axis, the hip joints have rotated about the pelvis with it.
  const pelvis = reference.positions[rig.bones.get('Hips')!];
  const centre = vec3d.add(
    pelvis,
    vec3d.transformQuat(vec3d.subtract(hips, pelvis), quatd.rotationTo(restUp, up)),
  );
  const origin = vec3d.addScaled(centre, up, ankleLevel - vec3d.dot(centre, up));
  return {
    rig,
    reference,
    isPosed: poseDeviation(rig, reference) > MAX_STANDING_DEVIATION,
    frame,
    neutral,
    size,
    anchors,
    origin,
    legs: { up, length: size, joints, levels, kneeAxes },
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
  }));
}
