// In: every leg's Footing. Out: the pelvis, tilted with the ground and lowered until every foot is in reach.

// The tilt is about the middle of the hips. Returns the body's motion.
fn moveBody() -> Affine {
  var pivot = vec3f();
  var meanFoot = vec2f();
  var slope = vec2f();
  var support = 0.0;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    pivot += footings[leg].hip / f32(LEG_COUNT);
    meanFoot += footings[leg].placed.ankle.xz / f32(LEG_COUNT);
    slope += footings[leg].placed.slope / f32(LEG_COUNT);
    support = max(support, footings[leg].placed.support);
  }
  let last = recall(BODY_AT);
  let tilt = mix(slopeThroughFeet(meanFoot, slope) * settings.bodyTilt, last.yz, decay);
  let rotation = tiltFor(tilt);

  var wanted = 1e30;
  var lowest = -1e30;
  var highest = 1e30;
  // Where a leg would fold flat, a lifted foot may be left short.
  var foldLimit = 1e30;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let footing = footings[leg];
    let hip = pivot + quatRotate(rotation, footing.hip - pivot);
    let line = footing.placed.ankle - hip;
    wanted = min(wanted, footing.placed.bodyRise - (hip.y - footing.hip.y));
    let lifts = line.y + sqrt(max(footing.spans * footing.spans - dot(line.xz, line.xz), vec2f()));
    lowest = max(lowest, min(lifts.x, footing.placed.rise));
    highest = min(highest, lifts.y);
    foldLimit = min(foldLimit, lifts.y + 4 * footing.slack);
  }
  let previousPosition = worldToModelVector(drift);
  let predicted = last.x + (previousPosition.y - dot(slope, previousPosition.xz)) * select(0, support, HAS_GROUND);
  let maxLift = 2 * settings.maxStep;
  let lift = clamp(max(min(mix(wanted, predicted, decay), highest), min(lowest, foldLimit)), -maxLift, maxLift);
  remember(BODY_AT, vec4f(lift, tilt, 0));

  let moved = affineFromParts(pivot - quatRotate(rotation, pivot) + UP * lift, rotation, vec3f(1));
  let parent = parentMatrix(settings.pelvis);
  let translation = localTranslation(settings.pelvis);
  let position = transformPoint(parent, translation);
  let shift = untransformVector(parent, transformPoint(moved, position) - position);
  setLocalTranslation(settings.pelvis, translation + shift);
  turnJoint(settings.pelvis, parent, rotation);
  return moved;
}

// The plane that fits the feet best. Across feet that stand in a line, the ground's own slope decides.
fn slopeThroughFeet(meanFoot: vec2f, groundSlope: vec2f) -> vec2f {
  var spread = vec3f(0.01, 0, 0.01);
  var pull = 0.01 * groundSlope;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let offset = (footings[leg].placed.ankle.xz - meanFoot) / settings.hipHeight;
    spread += offset.xxy * offset.xyy;
    pull += offset * (footings[leg].placed.rise / settings.hipHeight);
  }
  let fitted = (spread.zx * pull - spread.y * pull.yx) / max(spread.x * spread.z - spread.y * spread.y, 1e-4);
  return fitted * min(1, settings.maxSlope / max(length(fitted), 1e-12));
}
