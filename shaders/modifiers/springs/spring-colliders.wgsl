// The shapes that push the tails of spring-bones.wgsl. Each is updated once a pose. The state holds its start and
// its axis at the last tick, and how far each moves in a step. A readback pose takes no step, so it stores nothing.

// A sphere is a capsule whose ends coincide. For a plane, `start` is a point on it and `end` is its normal.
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

fn updateCollider(index: u32, fromPrevious: Affine) {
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
  let lastStart = select(transformPoint(fromPrevious, loadState(at).xyz), start, isReset);
  let lastLine = select(transformVector(fromPrevious, loadState(at + 1).xyz), line, isReset);
  let kept = (ticks.skipped + ticks.steps) * perStep;
  storeState(at, vec4f(mix(lastStart, start, kept), radius));
  storeState(at + 1, vec4f(mix(lastLine, line, kept), 0));
  storeState(at + 2, vec4f((start - lastStart) * perStep, 0));
  storeState(at + 3, vec4f((line - lastLine) * perStep, 0));
}

// The move that frees a sphere from a collider, `steps` after the last tick. A sphere exactly on the collider's
// centre moves out at right angles to `bone`, since a push along the bone would do nothing.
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
