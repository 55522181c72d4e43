import { checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { readVector, type Vector3Input } from '../common/vectors.js';
import { TRANSFORM_ROW } from '../control/characters/transform-table.js';
import { vec3d } from '../common/math/index.js';
import type { Crowd } from '../crowd/crowd.js';
import { Engine } from '../crowd/engine.js';
import { characterToWorld } from '../crowd/world-space.js';
import type { Dolls } from './dolls.js';

export interface Explosion {
  /** World xyz. Below the characters' hips, it also throws them upward. */
  position: Vector3Input;
  radius: number;
  /** Metres per second that a body gets at the centre. It falls to 0 at the radius. Default 10. */
  speed?: number;
}

/** The characters of one crowd that an explosion has thrown. */
export interface Thrown {
  readonly crowd: Crowd;
  readonly ids: Uint32Array;
}

const DEFAULT_SPEED = 10;

/**
 * Throws everyone within a radius, standing or lying, in every crowd of the engine that has a `ragdoll`.
 *
 * @returns The characters that were thrown, for each crowd that has any.
 * @example for (const { crowd, ids } of explode(engine, { position: [0, 0, 0], radius: 6 })) crowd.setTint(ids, soot);
 */
export function explode(engine: Engine, explosion: Explosion): Thrown[] {
  if (!(engine instanceof Engine))
    throw invalidArgument('explode', 'the engine', 'one from createEngine', engine);
  engine.checkLive('explode');
  checkOptions('explode', explosion, ['position', 'radius', 'speed']);
  const center = Array.from(readVector('explode', 'position', explosion.position, 'vector3'));
  const radius = checkNumber('explode', 'radius', explosion.radius, 0);
  const speed = checkNumber('explode', 'speed', explosion.speed ?? DEFAULT_SPEED, 0);

  const reached = [...engine.frameLoop.crowds]
    .flatMap(({ stack }) => stack?.ragdolls?.dolls ?? [])
    .map((dolls) => ({ dolls, slots: slotsWithin(dolls, center, radius) }))
    .filter(({ slots }) => slots.length > 0);
  for (const { dolls, slots } of reached) dolls.checkRoom('explode', slots);
  return reached.map(({ dolls, slots }) => {
    for (const slot of slots) dolls.fall(slot, 0, [{ kind: 'explosion', center, radius, speed }]);
    return { crowd: dolls.crowd, ids: Uint32Array.from(slots, (slot) => dolls.crowd.controller.idOf(slot)) };
  });
}

/** The nearest last, so that a full pool puts the farthest to sleep. */
function slotsWithin({ crowd, written }: Dolls, center: number[], radius: number): number[] {
  const { attachments, controller } = crowd;
  const found: { slot: number; distance: number }[] = [];
  for (const slot of controller.ids.liveSlots()) {
    const position = attachments.socketOf(slot)
      ? characterToWorld(attachments, slot).subarray(12, 15)
      : controller.transformCommands.rowAt(slot).subarray(TRANSFORM_ROW.position);
    const distance = vec3d.distance(position, center);
    if (distance < radius && !written.holds(slot)) found.push({ slot, distance });
  }
  return found.sort((a, b) => b.distance - a.distance).map(({ slot }) => slot);
}
