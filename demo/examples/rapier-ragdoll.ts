// One character's ragdoll as Rapier's rigid bodies.
import RAPIER from '@dimforge/rapier3d-compat';
import type { Crowd } from 'phalanx-gpu';

/** Makes the bodies where the character is now, and as it moves. */
export function createBodies(world: RAPIER.World, crowd: Crowd, id: number): RAPIER.RigidBody[] {
  const bodies: RAPIER.RigidBody[] = [];
  for (const { capsule, joint, mass, inertia, ...now } of crowd.ragdoll().rigidBodies(id)) {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setAngularDamping(1));
    body.setTranslation(now.position, true);
    body.setRotation(now.rotation, true);
    body.setLinvel(now.velocity, true);
    body.setAngvel(now.angularVelocity, true);
    bodies.push(body);
    const shape = RAPIER.ColliderDesc.capsule(capsule.halfHeight, capsule.radius);
    shape.setMassProperties(mass, shape.centerOfMass, { x: inertia, y: inertia, z: inertia }, shape.rotation);
    world.createCollider(shape.setRotation(capsule.rotation), body);
    if (!joint) continue;
    const ball = RAPIER.JointData.spherical(joint.parentAnchor, joint.anchor);
    const made = world.createImpulseJoint(ball, bodies[joint.parent], body, true);
    made.setFrameX1(joint.parentFrame);
    made.setFrameX2(joint.frame);
    made.setContactsEnabled(false);
    // Only Rapier's raw interface limits a ball joint.
    for (const [axis, angle] of joint.limits.entries())
      world.impulseJoints.raw.jointSetLimits(made.handle, RAPIER.JointAxis.AngX + axis, -angle, angle);
  }
  return bodies;
}

/** Call after each step of the world. */
export function showBodies(crowd: Crowd, id: number, bodies: readonly RAPIER.RigidBody[]): void {
  crowd.ragdoll().setBodies(id, {
    positions: bodies.map((body) => body.translation()),
    rotations: bodies.map((body) => body.rotation()),
  });
}
