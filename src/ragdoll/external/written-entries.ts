// In: the bodies that the game has written. Out: the entries of the character's pose row.
import { clamp } from '../../common/clamp.js';
import { quatd, vec3d } from '../../common/math/index.js';
import type { Numbers } from '../../common/math/numbers.js';
import type { Doll } from '../doll.js';
import type { Dolls } from '../dolls.js';
import { ENTRY, ENTRY_SPACE, POSE } from '../layout.js';
import type { RagdollSetup } from '../setup.js';
import {
  animatedBodies,
  animatedPose,
  carry,
  characterTransform,
  poseBodies,
  type CharacterTransform,
  type BodyOverrides,
  type BodyPose,
} from './body-poses.js';

/** It keeps the numbers of a simulation that has blown up from overflowing on the GPU. */
const MAX_OFFSET = 1e7;

/** The shaders' `PoseEntry`. */
interface Entry {
  readonly space: number;
  readonly rotation?: Numbers;
  readonly position?: Numbers;
}

/** A bit for each body that is written, and for each that is carried by one although the skeleton does not tie it there. */
export function bodiesToShow({ model, driven }: RagdollSetup, overrides: BodyOverrides): number {
  let [written, moved] = [0, 0];
  model.bodies.forEach(({ parent }, body) => {
    if (overrides[body]) written |= 1 << body;
    if (overrides[body] || (parent >= 0 && moved & (1 << parent))) moved |= 1 << body;
  });
  return (
    driven.reduce((shown, { body, isFree }) => (isFree ? shown | (moved & (1 << body)) : shown), written) >>>
    0
  );
}

/**
 * A character that is down has its positions in model space, like any fallen ragdoll. For one on its feet, only the GPU
 * knows the exact transform, so they are in world space, and count from a point near it.
 */
export function writeEntries(dolls: Dolls, { slot, poseRow, isDown }: Doll, overrides: BodyOverrides): void {
  const transform = characterTransform(dolls, slot);
  const anchor = Array.from(transform.position, Math.fround);
  const shown = bodiesToShow(dolls.setup, overrides);
  let poses: BodyPose[] | undefined;
  const entries = dolls.setup.driven.map(({ body, isBetween, isFree }): Entry => {
    const { pivot, rotation } = overrides[body] ?? {};
    if (isBetween || !(shown & (1 << body))) return { space: ENTRY_SPACE.none };
    if (pivot && !isDown)
      return { space: ENTRY_SPACE.world, rotation, position: vec3d.subtract(pivot, anchor) };
    if (!pivot && !isFree) return { space: ENTRY_SPACE.worldRotation, rotation };
    const pose = pivot
      ? (overrides[body] as BodyPose)
      : (poses ??= poseBodies(dolls.setup, animatedBodies(dolls, slot), overrides))[body];
    return inModel(pose, transform);
  });
  storeEntries(dolls, poseRow, entries);
  dolls.poses.table.f32.set(anchor, poseRow * dolls.poses.table.stride + POSE.anchor);
}

/** As the solver leaves them: every driven joint has an entry, and only the free ones have positions. */
export function writeSleepersEntries(dolls: Dolls, { slot, poseRow }: Doll, overrides: BodyOverrides): void {
  const { driven, model } = dolls.setup;
  const transform = characterTransform(dolls, slot);
  const bodies = poseBodies(dolls.setup, animatedBodies(dolls, slot), overrides);
  const animated = (joint: number): BodyPose => animatedPose(dolls, slot, joint);
  const poses = driven.map(({ joint, body, isBetween }) =>
    isBetween ? carry(animated(joint), animated(model.bodies[body].joint), bodies[body]) : bodies[body],
  );
  const entries = driven.map(({ parent, isFree }, index): Entry => {
    if (isFree) return inModel(poses[index], transform);
    const rotation = quatd.multiply(quatd.conjugate(poses[parent].rotation), poses[index].rotation);
    return { space: ENTRY_SPACE.parent, rotation };
  });
  storeEntries(dolls, poseRow, entries);
}

function inModel({ pivot, rotation }: BodyPose, transform: CharacterTransform): Entry {
  const toModel = quatd.conjugate(transform.rotation);
  const offset = vec3d.transformQuat(vec3d.subtract(pivot, transform.position), toModel);
  return {
    space: ENTRY_SPACE.model,
    rotation: quatd.multiply(toModel, rotation),
    position: vec3d.divScalar(offset, transform.scale),
  };
}

function storeEntries({ poses: { table } }: Dolls, poseRow: number, entries: readonly Entry[]): void {
  const row = table.edit(poseRow);
  entries.forEach(({ space, rotation = [0, 0, 0, 1], position = [0, 0, 0] }, driven) => {
    const at = row + POSE.entries + driven * ENTRY.words;
    table.f32.set(rotation, at + ENTRY.rotation);
    for (let axis = 0; axis < 3; axis++)
      table.f32[at + ENTRY.position + axis] = clamp(position[axis], -MAX_OFFSET, MAX_OFFSET);
    table.u32[at + ENTRY.space] = space;
  });
}
