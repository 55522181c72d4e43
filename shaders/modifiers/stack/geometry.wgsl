// Vectors, quaternions and matrices for modifiers. Every function here stays finite on degenerate input.
const PI = 3.14159265359;
// Squared lengths and determinants below this count as zero.
const TINY = 1e-30;
// Added to a divisor, it keeps that from 0 and is lost beside TINY. A max costs more, since it must mind NaN.
const STACK_NOT_ZERO = 1e-37;

fn normalizeOr(v: vec3f, fallback: vec3f) -> vec3f {
  let squared = dot(v, v);
  return select(fallback, v * inverseSqrt(squared + STACK_NOT_ZERO), squared > TINY);
}

fn quatNormalize(q: vec4f) -> vec4f {
  let squared = dot(q, q);
  return select(NO_ROTATION, q * inverseSqrt(squared + STACK_NOT_ZERO), squared > TINY);
}

// The part of v at right angles to a unit axis.
fn flatten(v: vec3f, axis: vec3f) -> vec3f {
  return v - axis * dot(v, axis);
}

// A unit vector at right angles to a unit axis: the one nearest to `hint`, or any if that lies along the axis.
fn perpendicular(axis: vec3f, hint: vec3f) -> vec3f {
  return normalizeOr(stackPerpendicular(axis, hint), vec3f(1, 0, 0));
}

// Of any length.
fn stackPerpendicular(axis: vec3f, hint: vec3f) -> vec3f {
  let wanted = cross(axis, hint);
  let other = select(vec3f(0, axis.z, -axis.y), vec3f(axis.y, -axis.x, 0), abs(axis.x) > 0.5);
  return cross(select(other, wanted, dot(wanted, wanted) > 1e-10 * dot(hint, hint) + 2 * TINY), axis);
}

// atan2, but 0 where both are 0.
fn angleOf(sine: f32, cosine: f32) -> f32 {
  let sides = abs(vec2f(sine, cosine));
  let isSteep = sides.x > sides.y;
  let sorted = select(sides, sides.yx, isSteep);
  let octant = atan(sorted.x / (sorted.y + STACK_NOT_ZERO));
  let quadrant = select(octant, PI / 2 - octant, isSteep);
  return select(quadrant, PI - quadrant, cosine < 0) * select(1.0, -1.0, sine < 0);
}

// (sin, cos), more exact than the built-ins need to be.
fn sineCosine(angle: f32) -> vec2f {
  return doubleAngle(quatFromAxisAngle(vec3f(1, 0, 0), angle).xw);
}

fn quatRotate(q: vec4f, v: vec3f) -> vec3f {
  let twice = 2 * cross(q.xyz, v);
  return v + q.w * twice + cross(q.xyz, twice);
}

// The shortest rotation from one direction to another; none if either is zero. Opposite directions rotate about `axisHint`.
fn quatBetweenAbout(start: vec3f, end: vec3f, axisHint: vec3f) -> vec4f {
  let a = normalizeOr(start, vec3f());
  let halfway = a + normalizeOr(end, a);
  let squared = dot(halfway, halfway);
  let isOpposite = (squared < 1e-11) & (dot(a, a) > 0);
  return quatNormalize(select(vec4f(cross(a, halfway), squared / 2), vec4f(stackPerpendicular(a, axisHint), 0), isOpposite));
}

fn quatBetween(start: vec3f, end: vec3f) -> vec4f {
  return quatBetweenAbout(start, end, vec3f());
}

// The rotation about `axis` from one unit vector to another, both at right angles to it.
fn turnAbout(axis: vec3f, start: vec3f, end: vec3f) -> vec4f {
  let sine = dot(cross(start, end), axis);
  let cosine = dot(start, end);
  return quatNormalize(select(vec4f(axis * sine, 1 + cosine), vec4f(axis * (1 - cosine), sine), cosine < 0));
}

fn quatSlerp(a: vec4f, b: vec4f, amount: f32) -> vec4f {
  return quatMultiply(a, quatPower(quatMultiply(quatInverse(a), b), amount));
}

// From 0 to PI.
fn quatAngle(q: vec4f) -> f32 {
  return 2 * angleOf(length(q.xyz), abs(q.w));
}

// The part of q that rotates about a unit axis: q is a swing times this.
fn quatTwist(q: vec4f, axis: vec3f) -> vec4f {
  return quatNormalize(vec4f(axis * dot(q.xyz, axis), q.w));
}

// From -PI to PI.
fn twistAngle(q: vec4f, axis: vec3f) -> f32 {
  return 2 * angleOf(dot(q.xyz, axis) * select(1.0, -1.0, q.w < 0), abs(q.w));
}

fn transformPoint(matrix: Affine, point: vec3f) -> vec3f {
  return vec4f(point, 1) * matrix;
}

fn transformVector(matrix: Affine, v: vec3f) -> vec3f {
  return vec3f(dot(matrix[0].xyz, v), dot(matrix[1].xyz, v), dot(matrix[2].xyz, v));
}

// -1 for a matrix that mirrors, or else 1.
fn handedness(matrix: Affine) -> f32 {
  return select(1.0, -1.0, dot(matrix[0].xyz, cross(matrix[1].xyz, matrix[2].xyz)) < 0);
}

// Through the matrix's inverse. Zero if a scale of zero leaves it without one.
fn untransformVector(matrix: Affine, v: vec3f) -> vec3f {
  let cofactors = mat3x3f(
    cross(matrix[1].xyz, matrix[2].xyz),
    cross(matrix[2].xyz, matrix[0].xyz),
    cross(matrix[0].xyz, matrix[1].xyz),
  );
  let volume = dot(matrix[0].xyz, cofactors[0]);
  let hasInverse = abs(volume) > 1e-24;
  return cofactors * v * (f32(hasInverse) / select(1, volume, hasInverse));
}

fn untransformPoint(matrix: Affine, point: vec3f) -> vec3f {
  return untransformVector(matrix, point - positionOf(matrix));
}

// Without scale and shear. A matrix that mirrors is taken to have a negative X scale.
fn rotationOf(matrix: Affine) -> vec4f {
  let columns = transpose(matrix);
  let y = normalizeOr(columns[1], vec3f(0, 1, 0));
  let z = perpendicular(y, columns[2]);
  let x = cross(y, z);
  // Each candidate is the quaternion times one of its own components: the largest is the most exact.
  var best = vec4f(y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z);
  let byX = vec4f(1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, best.x);
  let byY = vec4f(byX.y, 1 - x.x + y.y - z.z, y.z + z.y, best.y);
  let byZ = vec4f(byX.z, byY.z, 1 - x.x - y.y + z.z, best.z);
  let largest = max(max(best.w, byX.x), max(byY.y, byZ.z));
  best = select(select(select(best, byX, byX.x == largest), byY, byY.y == largest), byZ, byZ.z == largest);
  return normalize(best);
}

// A rotation, as seen from inside the space that `matrix` leads out of.
fn untransformTurn(matrix: Affine, turn: vec4f) -> vec4f {
  let axis = normalizeOr(untransformVector(matrix, turn.xyz), vec3f()) * handedness(matrix);
  return quatNormalize(vec4f(axis * length(turn.xyz), turn.w));
}
