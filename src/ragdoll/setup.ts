// In: the options of `ragdoll`, and a character. Out: all that a crowd's ragdolls have in common.
import type { Character } from '../assets/character.js';
import { checkInteger } from '../common/check.js';
import { ModifierRig } from '../modifiers/stack/modifier-rig.js';
import { findDrivenJoints, type DrivenJoint } from './driven-joints.js';
import { fitRagdoll } from './fit/fit-ragdoll.js';
import type { GetUpOptions } from './get-up/options.js';
import type { RagdollModel } from './model.js';
import type { RagdollOptions } from './ragdoll.js';
import { Physics } from './solver/physics.js';

const DEFAULT_MAX_AWAKE = 4096;
/** The states of this many ragdolls, with the most bodies, fit in one binding. */
const MAX_AWAKE = 16_384;

export interface RagdollSetup {
  readonly rig: ModifierRig;
  readonly model: RagdollModel;
  readonly driven: readonly DrivenJoint[];
  readonly physics: Physics;
  readonly maxAwake: number;
  /** As given. `GetUps` checks it against the crowd's clips and states. */
  readonly getUp: GetUpOptions;
  /** A bit for each body. */
  readonly allBodies: number;
}

export function setUpRagdolls(character: Character, options: RagdollOptions): RagdollSetup {
  const rig = new ModifierRig(character, 'createCrowd: ragdoll');
  const model = fitRagdoll(rig, options);
  return {
    rig,
    model,
    driven: findDrivenJoints(rig, model.bodies),
    physics: new Physics(rig, model, options),
    maxAwake: checkInteger(rig.operation, 'maxAwake', options.maxAwake ?? DEFAULT_MAX_AWAKE, 1, MAX_AWAKE),
    getUp: options.getUp ?? {},
    allBodies: 2 ** model.bodies.length - 1,
  };
}
