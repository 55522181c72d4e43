// In: up to POINT_COUNT targets, each with a tilt. Out: the rotations of a chain, laid along a curve from its root
// through the targets that are set. The curve is a cubic per span, and continues straight past the last point.

struct Settings {
  base: Joint,
}

struct Inputs {
  tilt: array<f32, POINT_COUNT>,
}

struct Bone {
  joint: Joint,
  // NO_JOINT for a tip with an offset, which is then its bone.
  next: Joint,
  offset: vec3f,
}

const STEPS_PER_SPAN = 8.0;
const BISECTIONS = 14u;

// Working memory holds the curve's knots, the root first: xyz in the space of the root's parent, and tilt.
var<private> lastKnot: u32;

// The tangent per unit of length: that of the parabola through the knot and its neighbours.
fn slopeAt(knot: u32) -> vec3f {
  let here = loadWork(knot).xyz;
  let before = here - loadWork(max(knot, 1) - 1).xyz;
  let after = loadWork(min(knot + 1, lastKnot)).xyz - here;
  let lengths = vec2f(length(before), length(after));
  let share = select(lengths.x / max(lengths.x + lengths.y, TINY), f32(knot == 0), knot == 0 || knot == lastKnot);
  return mix(normalizeOr(before, vec3f()), normalizeOr(after, vec3f()), share);
}

// The position and tilt at the parameter `along`, which counts spans. Past the end, each unit is `stride` long.
fn curveAt(along: f32, stride: f32) -> vec4f {
  let span = min(u32(along), lastKnot - 1);
  let t = min(along - f32(span), 1);
  let start = loadWork(span);
  let end = loadWork(span + 1);
  let chord = end.xyz - start.xyz;
  let endSlope = slopeAt(span + 1);
  let bulge = mix(slopeAt(span) * length(chord) - chord, chord - endSlope * length(chord), t) * t * (1 - t);
  return mix(start, end, t) + vec4f(bulge + endSlope * stride * max(along - f32(lastKnot), 0), 0);
}

// The first parameter after `start` at which the curve is `reach` away from `origin`. Steps forward, then bisects.
fn nextParameter(start: f32, origin: vec3f, reach: f32, stride: f32) -> f32 {
  var near = start;
  var step = 1 / STEPS_PER_SPAN;
  var halvings = 0u;
  let limit = max(start, f32(lastKnot)) + 2;
  loop {
    let isInside = distance(curveAt(near + step, stride).xyz, origin) < reach && near < limit;
    near += select(0, step, isInside);
    if (!isInside || halvings > 0) {
      step /= 2;
      halvings++;
    }
    if (halvings >= BISECTIONS) {
      break;
    }
  }
  return near + step;
}

fn offsetOf(bone: Bone) -> vec3f {
  if (bone.next == NO_JOINT) {
    return bone.offset;
  }
  return localTranslation(bone.next);
}

fn modify() {
  let base = modelMatrix(settings.base);
  var knot = vec4f(localTranslation(loadBone(0).joint), 0);
  storeWork(0, knot);
  for (var index = 0u; index < POINT_COUNT; index++) {
    let point = readTarget(index);
    let position = untransformPoint(base, point.position);
    if (point.isSet && distance(position, knot.xyz) > 1e-5 * length(position)) {
      lastKnot++;
      knot = vec4f(position, inputs.tilt[index] * handedness(base));
      storeWork(lastKnot, knot);
    }
  }
  if (lastKnot == 0) {
    return;
  }

  var stride = 0.0;
  var matrix = IDENTITY;
  for (var index = 0u; index < boneCount(); index++) {
    let bone = loadBone(index);
    matrix = affineMultiply(matrix, localMatrix(bone.joint));
    stride = max(stride, length(transformVector(matrix, offsetOf(bone))));
  }

  var parent = IDENTITY;
  var along = 0.0;
  var tilt = 0.0;
  for (var index = 0u; index < boneCount(); index++) {
    let bone = loadBone(index);
    let before = affineMultiply(parent, localMatrix(bone.joint));
    let line = transformVector(before, offsetOf(bone));
    along = nextParameter(along, positionOf(before), length(line), stride);
    let end = curveAt(along, stride);
    let wanted = normalizeOr(end.xyz - positionOf(before), vec3f()) * f32(dot(line, line) > TINY);
    swingJoint(bone.joint, parent, line, wanted);
    // A bone inherits its parent's tilt, so it adds only the difference.
    turnJoint(bone.joint, parent, quatFromAxisAngle(wanted, clamp(end.w - tilt, -4 * PI, 4 * PI)));
    tilt = end.w;
    parent = affineMultiply(parent, localMatrix(bone.joint));
  }
}
