// How an agent moves on a navigation mesh. ../open-ground.wgsl is the counterpart.

// Until the next step, a position is extrapolated by its velocity. An agent that covers more than this in a step could be
// shown inside a wall meanwhile, so it looks a step ahead. In metres.
const MAX_BLIND_STEP = 0.05;
// A move that falls short by less than this has met rounding, and no wall. In metres.
const MIN_SHORTFALL = 1e-5;
// A kerb is a short, steep piece of the mesh. Extrapolating its slope would overshoot its top.
const MAX_EXTRAPOLATED_SLOPE = 1.0;

// An agent moves by as much of `offset` as the walls allow, at the height of the mesh. It keeps the part of `velocity`
// that does not lead into a wall. Both are world xz.
fn walk(start: SimulatedTransform, offset: vec2f, velocity: vec2f) -> Walk {
  var walked = Walk();
  var point = SurfacePoint(toLevel(start.position, start.remainder), agentStates[row].polygon);
  // An agent at rest is left exactly where it is.
  if (point.polygon == NO_POLYGON || all(vec4f(offset, velocity) == vec4f())) {
    return walked;
  }

  // One loop for the move and the look ahead, so that the kernel holds moveAlongSurface once.
  var wanted = offset;
  var isLookingAhead = false;
  loop {
    let end = moveAlongSurface(point, wanted);
    let taken = vec3f(end.offset.x, end.ground.height - point.position.y, end.offset.y);
    if (isLookingAhead) {
      walked.velocity = taken / step.dt;
      break;
    }
    let kept = alongWall(velocity, end.offset - wanted);
    walked = Walk(taken, vec3f(kept.x, dot(clampLength(end.ground.slope, MAX_EXTRAPOLATED_SLOPE), kept), kept.y));
    point = SurfacePoint(point.position + taken, end.polygon);
    wanted = kept * step.dt;
    isLookingAhead = true;
    if (length(wanted) <= MAX_BLIND_STEP) { break; }
  }
  agentStates[row].polygon = point.polygon;
  return walked;
}

// `pushBack` is from where a move would have ended to where it did.
fn alongWall(velocity: vec2f, pushBack: vec2f) -> vec2f {
  let normal = select(vec2f(), pushBack / max(length(pushBack), MIN_SHORTFALL), length(pushBack) > MIN_SHORTFALL);
  return velocity - normal * min(dot(velocity, normal), 0);
}
