// The shapes that push the tails of spring-bones.wgsl. Each is placed once a pose, and kept in the state as two
// points at the last tick and how far they move in a step. A peek takes no step, so it can do without that store.

// A sphere is a capsule whose ends meet. A plane has a point on it, and its normal as `end`.
struct Collider {
  // In the joint's space; with NO_JOINT, in world space.
  start: vec3f,
  joint: Joint,
  end: vec3f,
  radius: f32,
  at: u32,
  isPlane: bool,
}

// One chain's use of one collider.
struct Contact {
  at: u32,
  isPlane: bool,
  // 1 keeps tails outside, -1 inside.
  side: f32,
}

fn placeCollider(index: u32, carry: Affine) {
  let collider = loadCollider(index);
  var start = offsetFromCharacter(collider.start, vec3f()) / worldScale;
  var line = select(phalanxSubtractPositions(collider.end, collider.start) / worldScale, collider.end, collider.isPlane);
  var radius = collider.radius / worldScale;
  if (collider.joint != NO_JOINT) {
    let matrix = springMatrix(collider.joint);
    let across = perpendicular(collider.end, vec3f());
    let normal = cross(transformVector(matrix, across), transformVector(matrix, cross(collider.end, across)));
    start = transformPoint(matrix, collider.start);
    line = transformVector(matrix, collider.end - collider.start);
    line = select(line, normalizeOr(normal, vec3f()) * handedness(matrix), collider.isPlane);
    radius = collider.radius;
  }
  let at = collider.at;
  let perStep = 1 / max(ticks.span, TICK_TOLERANCE);
  let lastStart = select(transformPoint(carry, loadState(at).xyz), start, startsOver);
  let lastLine = select(transformVector(carry, loadState(at + 1).xyz), line, startsOver);
  let kept = (ticks.skipped + ticks.steps) * perStep;
  storeState(at, vec4f(mix(lastStart, start, kept), radius));
  storeState(at + 1, vec4f(mix(lastLine, line, kept), 0));
  storeState(at + 2, vec4f((start - lastStart) * perStep, 0));
  storeState(at + 3, vec4f((line - lastLine) * perStep, 0));
}

// The move that frees a sphere from a collider, `steps` after the last tick. One that lies on the collider's very
// centre goes out at right angles to `bone`, since a push along it would do nothing.
fn pushOut(contact: Contact, steps: f32, point: vec3f, radius: f32, bone: vec3f) -> vec3f {
  let kept = loadState(contact.at);
  var offset = point - kept.xyz;
  var line = loadState(contact.at + 1).xyz;
  if (steps != 0) {
    offset -= loadState(contact.at + 2).xyz * steps;
    line += loadState(contact.at + 3).xyz * steps;
  }
  let away = offset - line * saturate(dot(offset, line) / max(dot(line, line), TINY));
  let aside = select(vec3f(0, bone.z, -bone.y), vec3f(bone.y, -bone.x, 0), abs(bone.x) > abs(bone.z));
  let outward = select(away, aside, dot(away, away) <= TINY) * contact.side;
  let normal = normalizeOr(select(outward, line, contact.isPlane), vec3f());
  let gap = select((length(away) - kept.w) * contact.side, dot(offset, normal), contact.isPlane);
  return normal * max(radius - gap, 0);
}
