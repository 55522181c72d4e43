import animation from '../../../shaders/ragdoll/solver/animation.wgsl?raw';
import bodies from '../../../shaders/ragdoll/solver/bodies.wgsl?raw';
import colliderContacts from '../../../shaders/ragdoll/solver/collider-contacts.wgsl?raw';
import contacts from '../../../shaders/ragdoll/solver/contacts.wgsl?raw';
import dynamics from '../../../shaders/ragdoll/solver/dynamics.wgsl?raw';
import equations from '../../../shaders/ragdoll/solver/equations.wgsl?raw';
import groundContacts from '../../../shaders/ragdoll/solver/ground-contacts.wgsl?raw';
import impulses from '../../../shaders/ragdoll/solver/impulses.wgsl?raw';
import joints from '../../../shaders/ragdoll/solver/joints.wgsl?raw';
import levelGround from '../../../shaders/ragdoll/solver/level-ground.wgsl?raw';
import limits from '../../../shaders/ragdoll/solver/limits.wgsl?raw';
import momentum from '../../../shaders/ragdoll/solver/momentum.wgsl?raw';
import selfCollision from '../../../shaders/ragdoll/solver/self-collision.wgsl?raw';
import settings from '../../../shaders/ragdoll/solver/settings.wgsl?raw';
import sleep from '../../../shaders/ragdoll/solver/sleep.wgsl?raw';
import step from '../../../shaders/ragdoll/solver/step.wgsl?raw';
import { basePrelude } from '../../gpu/shader-library.js';
import type { GroundSetup } from '../../modifiers/ground/ground.js';
import { STEP_SECONDS } from '../../simulation/system.js';
import { wgslConstants } from '../../wgsl/constants.js';
import { statePrelude } from '../ragdoll-shaders.js';
import type { RagdollModel } from '../model.js';
import { chainsOf, JUNCTION } from './chains.js';
import { IMPULSE_KIND } from './impulses.js';
import { MAX_COLLIDING_PAIRS } from './settings.js';

export const LEVEL_GROUND: GroundSetup = { builtInWgsl: levelGround };

const HUMANOID_CAPACITY = 16;

/** Rounded up, so that similar ragdolls share a pipeline. */
function capacityFor(count: number): number {
  return Math.ceil(count / 4) * 4;
}

function solverPrelude(ground: GroundSetup): string {
  return [
    basePrelude(),
    statePrelude(),
    wgslConstants({ MAX_COLLIDING_PAIRS }),
    settings,
    ground.builtInWgsl,
  ].join('\n');
}

export function impulseSource(): string {
  return [solverPrelude(LEVEL_GROUND), wgslConstants(IMPULSE_KIND, 'IMPULSE_'), impulses].join('\n');
}

/** Without the user's WGSL. Up to four storage buffers. */
export function stepSource(ground: GroundSetup, model: RagdollModel): string {
  const lastJunction = Math.max(...chainsOf(model.bodies).map(({ junction }) => junction));
  return [
    solverPrelude(ground),
    wgslConstants({
      STEP_SECONDS,
      bodyCapacity: Math.max(capacityFor(model.bodies.length), HUMANOID_CAPACITY),
      junctionCapacity: capacityFor(lastJunction + 1),
      worldJunction: JUNCTION.world,
      isGroundFunction: ground.userWgsl !== undefined,
    }),
    bodies,
    animation,
    equations,
    limits,
    joints,
    contacts,
    groundContacts,
    colliderContacts,
    selfCollision,
    dynamics,
    momentum,
    sleep,
    step,
  ].join('\n');
}
