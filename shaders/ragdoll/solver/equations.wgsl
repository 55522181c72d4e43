// The linear equations for one body's motion in a substep, and the terms that are added to them.
//
// The unknowns are the body's spin and the velocity of its pivot. A term asks for some velocity with some weight, and
// the solution is the weighted least-squares compromise. Inertia asks for the velocity that the body has, with the
// weight of its mass. A contact or a limit asks for no velocity into it, with a far larger weight.
//
// Each right-hand side has two columns. The first gives the new velocities. The second gives a correction, which moves
// the bodies in this substep and is then forgotten. It closes gaps and undoes overlaps, so neither adds kinetic energy.

//   angular * spin + coupling * velocity = angularImpulse
//   transpose(coupling) * spin + linear * velocity = impulse
struct Equations {
  angular: mat3x3f,
  coupling: mat3x3f,
  linear: mat3x3f,
  angularImpulse: mat2x3f,
  impulse: mat2x3f,
}

// The torque in a joint: impulse - weight * (the body's spin - its parent's).
struct JointTerms {
  weight: mat3x3f,
  impulse: mat2x3f,
}

fn diagonal(value: f32) -> mat3x3f {
  return mat3x3f(value, 0, 0, 0, value, 0, 0, 0, value);
}

fn outerProduct(a: vec3f, b: vec3f) -> mat3x3f {
  return mat3x3f(a * b.x, a * b.y, a * b.z);
}

fn crossColumns(v: vec3f, m: mat3x3f) -> mat3x3f {
  return mat3x3f(cross(v, m[0]), cross(v, m[1]), cross(v, m[2]));
}

fn crossBoth(v: vec3f, m: mat2x3f) -> mat2x3f {
  return mat2x3f(cross(v, m[0]), cross(v, m[1]));
}

// For a symmetric, positive definite matrix: a triangular K with inverse(m) = transpose(K) * K, by Cholesky's method.
// A contact's weight is a million times a hand's inertia. A product with K loses half as many digits to that as a
// product with the inverse would.
fn inverseFactor(m: mat3x3f) -> mat3x3f {
  let least = 1e-7 * abs(m[0].x + m[1].y + m[2].z) + 1e-12;
  let x = inverseSqrt(max(m[0].x, least));
  let yx = m[0].y * x;
  let zx = m[0].z * x;
  let y = inverseSqrt(max(m[1].y - yx * yx, least));
  let zy = (m[1].z - zx * yx) * y;
  let z = inverseSqrt(max(m[2].z - zx * zx - zy * zy, least));
  let second = vec3f(-yx * x, 1, 0) * y;
  let third = (vec3f(-zx * x, 0, 1) - zy * second) * z;
  return transpose(mat3x3f(vec3f(x, 0, 0), second, third));
}

fn invertSymmetric(m: mat3x3f) -> mat3x3f {
  let factor = inverseFactor(m);
  return transpose(factor) * factor;
}

fn addEquations(a: Equations, b: Equations) -> Equations {
  return Equations(
    a.angular + b.angular,
    a.coupling + b.coupling,
    a.linear + b.linear,
    a.angularImpulse + b.angularImpulse,
    a.impulse + b.impulse,
  );
}

// Equations about a point at `lever` from the pivot, as equations about the pivot.
fn shiftEquations(at: Equations, lever: vec3f) -> Equations {
  let coupling = at.coupling + crossColumns(lever, at.linear);
  let angular = at.angular + crossColumns(lever, transpose(coupling)) + transpose(crossColumns(lever, transpose(at.coupling)));
  return Equations(angular, coupling, at.linear, at.angularImpulse + crossBoth(lever, at.impulse), at.impulse);
}

// Adds a term for the velocity of the point at `lever` from the pivot. `impulse` is its weight times that velocity.
fn addPointTerm(equations: ptr<function, Equations>, lever: vec3f, weight: mat3x3f, impulse: mat2x3f) {
  let coupling = crossColumns(lever, weight);
  (*equations).angular += crossColumns(lever, transpose(coupling));
  (*equations).coupling += coupling;
  (*equations).linear += weight;
  (*equations).angularImpulse += crossBoth(lever, impulse);
  (*equations).impulse += impulse;
}
