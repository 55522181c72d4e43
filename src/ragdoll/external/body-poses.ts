// Where a character's bodies are in the world, worked out on the CPU.
import { evaluateJoint } from '../../blend-list/cpu-pose.js';
import { clockStamp } from '../../blend-list/layout.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import type { Numbers } from '../../common/math/numbers.js';
import { toTransform } from '../../crowd/to-transform.js';
import { characterToWorld } from '../../crowd/world-space.js';
import type { Doll } from '../doll.js';
import type { Dolls } from '../dolls.js';
import { ENTRY, ENTRY_SPACE, POSE } from '../layout.js';
import { centerOf } from '../model-data.js';
import type { RagdollBody } from '../model.js';
import type { RagdollSetup } from '../setup.js';

/** World space. The rotation is the identity in the rest pose of a character that is not rotated. */
export interface BodyPose {
  readonly pivot: Numbers;
  readonly rotation: Numbers;
}

/** What takes the place of a body's animation. Without a pivot, the body stays tied to its parent. */
export interface BodyOverride {
  readonly pivot: Numbers | undefined;
  readonly rotation: Numbers;
}

/** By body. */
export type BodyOverrides = readonly (BodyOverride | undefined)[];

/** A character's transform in the world, through any parents, without its lean. */
export interface CharacterTransform {
  readonly position: Numbers;
  readonly rotation: Numbers;
  readonly scale: number;
}

export function characterTransform({ crowd }: Dolls, slot: number): CharacterTransform {
  return toTransform(characterToWorld(crowd.attachments, slot, false)) as CharacterTransform;
}

/** Without scale. A matrix that mirrors is taken to have a negative X scale, as in three.js. */
export function rotationOf(matrix: Numbers): Float64Array {
  const inverseScales = mat4d.getScaling(matrix).map((scale) => 1 / (scale || 1));
  if (mat4d.determinant(matrix) < 0) inverseScales[0] *= -1;
  return quatd.normalize(quatd.fromMat(mat4d.scale(matrix, inverseScales)));
}

/** @param matrix The joint's, in world space. */
export function poseOfMatrix({ rig }: RagdollSetup, joint: number, matrix: Numbers): BodyPose {
  const restToPose = mat4d.multiply(matrix, mat4d.inverse(rig.restMatrix(joint)));
  return { pivot: mat4d.getTranslation(matrix), rotation: rotationOf(restToPose) };
}

/** World space: from a body's pivot to the middle of its capsule. */
export function centerOffset(body: RagdollBody, rotation: Numbers, scale: number): Float64Array {
  return vec3d.transformQuat(vec3d.scale(vec3d.subtract(centerOf(body), [...body.pivot]), scale), rotation);
}

export function centersOf({ model }: RagdollSetup, poses: readonly BodyPose[], scale: number): Numbers[] {
  return poses.map(({ pivot, rotation }, body) =>
    vec3d.add(pivot, centerOffset(model.bodies[body], rotation, scale)),
  );
}

/** A body as the clips pose it, before modifiers. */
export type AnimatedBodies = (body: number) => BodyPose;

/**
 * Sampling clips on the CPU is slow, so each body is sampled only if it is asked for, and only once.
 *
 * @param secondsAhead Moves the clips on, but not the character.
 */
export function animatedBodies(dolls: Dolls, slot: number, secondsAhead = 0): AnimatedBodies {
  const { bodies } = dolls.setup.model;
  const known: BodyPose[] = [];
  return (body) => (known[body] ??= animatedPose(dolls, slot, bodies[body].joint, secondsAhead));
}

/** Each body as it is overridden, or else as it is animated against its parent. */
export function poseBodies(
  { model: { bodies } }: RagdollSetup,
  animated: AnimatedBodies,
  overrides: BodyOverrides,
): BodyPose[] {
  const poses: BodyPose[] = [];
  bodies.forEach(({ parent }, body) => {
    const override = overrides[body];
    if (override?.pivot) return void poses.push(override as BodyPose);
    const { pivot, rotation } =
      parent < 0 ? animated(body) : carry(animated(body), animated(parent), poses[parent]);
    poses.push({ pivot, rotation: override?.rotation ?? rotation });
  });
  return poses;
}

/** The pose of a fallen ragdoll, from the CPU's copy of its row. */
export function fallenOverrides(dolls: Dolls, { slot, poseRow }: Doll): BodyOverrides {
  const { f32, u32, stride } = dolls.poses.table;
  const { position, rotation: characterRotation, scale } = characterTransform(dolls, slot);
  const rotations: (Numbers | undefined)[] = [];
  const overrides: BodyOverride[] = [];
  dolls.setup.driven.forEach(({ parent, body, isBetween }, driven) => {
    const at = poseRow * stride + POSE.entries + driven * ENTRY.words;
    const space = u32[at + ENTRY.space];
    const isInModel = space === ENTRY_SPACE.model;
    const base = isInModel ? characterRotation : rotations[parent];
    if (!base || !(isInModel || space === ENTRY_SPACE.parent)) return;
    const rotation = (rotations[driven] = quatd.multiply(base, f32.subarray(at + ENTRY.rotation)));
    const offset = vec3d.transformQuat(f32.subarray(at + ENTRY.position), characterRotation);
    const pivot = isInModel ? vec3d.addScaled(position, offset, scale) : undefined;
    if (!isBetween) overrides[body] = { pivot, rotation };
  });
  return overrides;
}

/** Of any joint, as if it had a body. */
export function animatedPose(
  { crowd, setup }: Dolls,
  slot: number,
  joint: number,
  secondsAhead = 0,
): BodyPose {
  const { controller } = crowd;
  controller.flush();
  const toWorld = characterToWorld(crowd.attachments, slot);
  const time = controller.source.time + secondsAhead;
  controller.locomotion?.driveEntries(slot, clockStamp(time));
  const source = Object.create(controller.source, { time: { value: time } }) as typeof controller.source;
  const toModel = evaluateJoint(source, setup.rig.skeleton, slot, joint);
  return poseOfMatrix(setup, joint, mat4d.multiply(toWorld, toModel));
}

/** Moves a body rigidly with its parent. */
export function carry(body: BodyPose, parentFrom: BodyPose, parentTo: BodyPose): BodyPose {
  const turn = quatd.multiply(parentTo.rotation, quatd.conjugate(parentFrom.rotation));
  return {
    pivot: vec3d.add(parentTo.pivot, vec3d.transformQuat(vec3d.subtract(body.pivot, parentFrom.pivot), turn)),
    rotation: quatd.multiply(turn, body.rotation),
  };
}
