// What acts in a joint: friction, the drive toward the animation, and the limits.
// Friction and drive are accelerations of the limb that the joint moves, so they do not depend on its mass.

// In units of `pace` and its square. Gravity accelerates an outstretched arm by about 4.
const JOINT_DAMPING = 1.2;
const JOINT_FRICTION = 0.4;
// Friction in a joint is viscous below this spin.
const JOINT_CREEP = 0.004;
// A hand has so little inertia that it would flap.
const MIN_DAMPED_INERTIA = 2e-4;
// That grows up to this many times as a ragdoll settles, or a hand that it lies on would chatter.
const MAX_TIP_SETTLING = 12.0;
// From this strength up, a joint has no friction.
const FRICTIONLESS_STRENGTH = 0.1;

fn frictionWeight(body: u32, spin: vec3f, seconds: f32) -> f32 {
  let inertia = settings.bodies[body].limbInertia + MIN_DAMPED_INERTIA * min(jointSettling, MAX_TIP_SETTLING);
  let dry = JOINT_FRICTION * pace / (length(spin) + JOINT_CREEP * pace);
  return inertia * pace * seconds * (JOINT_DAMPING + dry) * jointSettling;
}

fn jointTerms(body: u32, link: Link, parent: Link, seconds: f32) -> JointTerms {
  let spin = link.spin - parent.spin;
  // Friction would keep a driven joint from reaching its target.
  let friction = frictionWeight(body, spin, seconds) * max(1 - control.strength / FRICTIONLESS_STRENGTH, 0);
  var terms = JointTerms(diagonal(friction + bodies[body].driveWeight), mat2x3f(bodies[body].driveImpulse, vec3f()));
  let inertia = settings.bodies[body].limbInertia;
  let driven = spin + (bodies[body].driveImpulse - bodies[body].driveWeight * spin) / (inertia + bodies[body].driveWeight);
  addLimits(&terms, body, parent.rotation, link.rotation, driven, seconds);
  return terms;
}
