// The same ragdolls in Rapier, with its default solver settings.
import RAPIER from '@dimforge/rapier3d-compat';
import { Quaternion, Vector3 } from 'three';
import type { RagdollBody, RagdollModel } from '../../src/ragdoll/model.js';

/** A ragdoll that starts in the rest pose. */
export interface Throw {
  readonly position: readonly number[];
  readonly velocity: readonly number[];
}

const FRICTION = 0.8;
const GROUND_HALF_SIZE = 5000;
const UP = new Vector3(0, 1, 0);
/** Rapier's groups: the upper half says which a collider is in, and the lower half which it collides with. */
const GROUND_GROUP = 1 << 15;

/** The published types have limits only for joints with one axis, though the engine has them for all. */
interface RawJoints {
  jointSetLimits(handle: number, axis: RAPIER.JointAxis, min: number, max: number): void;
}

const vector = (values: readonly number[]): Vector3 => new Vector3().fromArray(values);
const centerOf = ({ start, end }: RagdollBody): Vector3 => vector(start).lerp(vector(end), 0.5);

function capsuleOf({ collidingPairs, bodies }: RagdollModel, index: number): RAPIER.ColliderDesc {
  const { start, end, radius, mass } = bodies[index];
  const axis = vector(end).sub(vector(start));
  const others = collidingPairs.reduce(
    (mask, [a, b]) => mask | (a === index ? 1 << b : 0) | (b === index ? 1 << a : 0),
    GROUND_GROUP,
  );
  return RAPIER.ColliderDesc.capsule(axis.length() / 2, radius)
    .setRotation(new Quaternion().setFromUnitVectors(UP, axis.normalize()))
    .setMass(mass)
    .setFriction(FRICTION)
    .setCollisionGroups(((1 << (16 + index)) | others) >>> 0);
}

export class RapierPeer {
  private readonly world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  private readonly firstBodies: RAPIER.RigidBody[];

  private constructor(model: RagdollModel, throws: readonly Throw[]) {
    if (model.bodies.length > 15)
      throw new Error('Rapier has collision groups for 15 bodies and the ground.');
    const ground = RAPIER.ColliderDesc.cuboid(GROUND_HALF_SIZE, 1, GROUND_HALF_SIZE);
    this.world.createCollider(ground.setTranslation(0, -1, 0).setFriction(FRICTION));
    this.firstBodies = throws.map((each) => this.addRagdoll(model, each));
  }

  /** The ragdolls must start far enough apart that they never touch. */
  static async create(model: RagdollModel, throws: readonly Throw[]): Promise<RapierPeer> {
    await RAPIER.init();
    return new RapierPeer(model, throws);
  }

  /** Of each ragdoll's first body. */
  get heights(): number[] {
    return this.firstBodies.map((body) => body.translation().y);
  }

  step(): void {
    this.world.step();
  }

  destroy(): void {
    this.world.free();
  }

  private addRagdoll(model: RagdollModel, { position, velocity }: Throw): RAPIER.RigidBody {
    const { world } = this;
    const made: RAPIER.RigidBody[] = [];
    model.bodies.forEach((body, index) => {
      const { x, y, z } = centerOf(body).add(vector(position));
      const description = RAPIER.RigidBodyDesc.dynamic().setTranslation(x, y, z);
      made.push(world.createRigidBody(description.setLinvel(velocity[0], velocity[1], velocity[2])));
      world.createCollider(capsuleOf(model, index), made[index]);
      if (body.parent >= 0) this.addJoint(body, model.bodies[body.parent], made[index], made[body.parent]);
    });
    return made[0];
  }

  /** Rapier limits each swing by itself, where Phalanx limits both by an ellipse. */
  private addJoint(
    body: RagdollBody,
    parent: RagdollBody,
    own: RAPIER.RigidBody,
    parents: RAPIER.RigidBody,
  ): void {
    const { parentFrame, bodyFrame, twist, swing } = body.limit!;
    const [parentAnchor, anchor] = [parent, body].map((each) => vector(body.pivot).sub(centerOf(each)));
    const isHinge = swing[0] === 0 && swing[1] === 0;
    const data = isHinge
      ? RAPIER.JointData.revolute(parentAnchor, anchor, { x: 1, y: 0, z: 0 })
      : RAPIER.JointData.spherical(parentAnchor, anchor);
    const joint = this.world.createImpulseJoint(data, parents, own, true);
    joint.setFrameX1(new Quaternion(...parentFrame));
    joint.setFrameX2(new Quaternion(...bodyFrame));
    const raw = this.world.impulseJoints.raw as unknown as RawJoints;
    raw.jointSetLimits(joint.handle, RAPIER.JointAxis.AngX, -twist, twist);
    if (isHinge) return;
    raw.jointSetLimits(joint.handle, RAPIER.JointAxis.AngY, -swing[0], swing[0]);
    raw.jointSetLimits(joint.handle, RAPIER.JointAxis.AngZ, -swing[1], swing[1]);
  }
}
