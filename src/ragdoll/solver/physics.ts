import type { HeightfieldOptions } from '../../assets/heightfield.js';
import { PhalanxError } from '../../common/errors.js';
import type { Vector3Input } from '../../common/vectors.js';
import type { GpuContext } from '../../gpu/context.js';
import { setUpGround, type Ground, type GroundSetup } from '../../modifiers/ground/ground.js';
import type { StructValues } from '../../modifiers/stack/define-modifier.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import { packValue } from '../../modifiers/stack/pack-values.js';
import { packedStruct } from '../../wgsl/packed-layout.js';
import { UserWgsl } from '../../wgsl/user-wgsl.js';
import type { RagdollModel } from '../model.js';
import { packColliders, type RagdollCollider } from './colliders.js';
import { massPropertiesOf, type MassProperties } from './mass-properties.js';
import { Settings } from './settings.js';
import { impulseSource, LEVEL_GROUND, stepSource } from './solver-shaders.js';
import { Solver } from './solver.js';

/** The world that ragdolls fall in. */
export interface PhysicsOptions {
  /** A heightfield or your own WGSL, as for `footPlacement`. Default: level, at y = 0. */
  ground?: Ground;
  /** An acceleration in the world's units: downward if it is a number, or else a vector. Default 9.81. */
  gravity?: number | Vector3Input;
  /** The coefficient of friction against the ground and the colliders, from 0 to 10. Default 0.8. */
  friction?: number;
  /** Up to 1,024 boxes, spheres and capsules, which ragdolls do not move. */
  colliders?: readonly RagdollCollider[];
}

const MAX_GRAVITY = 1e12;

/** The CPU's half of the solver. It outlives a lost device. */
export class Physics {
  readonly masses: MassProperties;
  readonly ground: GroundSetup;
  readonly userWgsl: UserWgsl;
  readonly settings: Settings;
  /** The shaders' list of `Collider`. */
  colliders = new Float32Array(0);
  /** Counts the changes of `settings` and `colliders`. */
  version = 0;

  constructor(
    rig: ModifierRig,
    private readonly model: RagdollModel,
    { ground, gravity = 9.81, friction = 0.8, colliders = [] }: PhysicsOptions,
  ) {
    this.masses = massPropertiesOf(model);
    this.ground = ground === undefined ? LEVEL_GROUND : setUpGround(rig, ground);
    this.userWgsl = new UserWgsl(this.ground.userWgsl ?? '');
    rig.number('friction', friction, 0, 10);
    this.settings = new Settings(model, this.masses, readGravity(rig, gravity), friction);
    this.writeGround(rig.operation, this.ground.values);
    this.setColliders(rig.operation, colliders);
  }

  setColliders(operation: string, colliders: readonly RagdollCollider[]): void {
    this.colliders = packColliders(operation, colliders);
    this.settings.setColliderCount(colliders.length);
    this.version++;
  }

  setGround(operation: string, heightfield: HeightfieldOptions): void {
    const changes = this.ground.configure?.({ ground: heightfield }, operation);
    if (!changes) {
      throw new PhalanxError(
        'invalid-state',
        `${operation}: only a heightfield can be replaced. Give ragdoll() one as its ground.`,
      );
    }
    this.writeGround(operation, changes.ground as StructValues);
    this.version++;
  }

  async createGpu(context: GpuContext): Promise<Solver> {
    const [step, impulses] = await Promise.all([
      context.kernel('ragdolls', this.userWgsl.join(stepSource(this.ground, this.model))),
      context.kernel('ragdoll impulses', impulseSource()),
    ]);
    return new Solver(context, this, step, impulses);
  }

  /** No `Ground` struct has padding between its fields, so its packed words are also its layout in a uniform. */
  private writeGround(operation: string, values: StructValues | undefined): void {
    const type = packedStruct(this.ground.builtInWgsl, 'Ground', (message) => new Error(message))!;
    this.settings.setGround(packValue(operation, 'ground', type, values, Number));
  }
}

function readGravity(rig: ModifierRig, gravity: number | Vector3Input): number[] {
  if (typeof gravity === 'number') return [0, -rig.number('gravity', gravity, 0, MAX_GRAVITY), 0];
  return rig.vector('gravity', gravity).map((part) => rig.number('gravity', part, -MAX_GRAVITY, MAX_GRAVITY));
}
