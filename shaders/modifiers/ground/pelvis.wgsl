// In: every leg's Footing. Out: the pelvis, tilted with the ground and lowered until every foot is in reach.

// On stairs a foot may be out of reach by this many hip heights while the body comes down, so that it does not drop at once.
const STAIRS_SHORTFALL = 0.1;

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

  // The lift is smoothed only where the slope does not predict it.
  let previousPosition = worldToModelVector(drift);
  let predicted = last.x + (previousPosition.y - dot(slope, previousPosition.xz)) * select(0, support, HAS_GROUND);
  let lift = chooseLift(pivot, rotation, predicted);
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

// How far the tilted body moves up. It follows the lowest foot, within the limits that the legs set.
fn chooseLift(pivot: vec3f, rotation: vec4f, predicted: f32) -> f32 {
  var wanted = 1e30;
  // Above this a leg is too short, and below the next a leg is bent too far.
  var maxToReach = 1e30;
  var minToUnfold = -1e30;
  // To unfold one leg, the body may rise out of reach of a lifted foot, up to here.
  var maxToUnfold = 1e30;
  // On stairs, it leaves even a planted foot behind rather than let a knee flip.
  var minOnStairs = -1e30;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let footing = footings[leg];
    let foot = footing.placed;
    let hip = pivot + quatRotate(rotation, footing.hip - pivot);
    let line = foot.ankle - hip;
    // The lifts at which the leg has its least and its greatest span.
    let lifts = line.y + sqrt(max(footing.spans * footing.spans - dot(line.xz, line.xz), vec2f()));
    wanted = min(wanted, foot.bodyRise - (hip.y - footing.hip.y));
    maxToReach = min(maxToReach, lifts.y + foot.spareHeight + foot.onStairs * STAIRS_SHORTFALL * settings.hipHeight);
    minToUnfold = max(minToUnfold, min(lifts.x, foot.rise));
    maxToUnfold = min(maxToUnfold, lifts.y + 4 * footing.slack);
    let underCeiling = heightOverCeiling(footing, line) - foot.spareHeight;
    minOnStairs = max(minOnStairs, mix(-2 * settings.maxStep, underCeiling, foot.onStairs));
  }
  let smoothed = min(mix(wanted, predicted, decay), maxToReach);
  let lift = max(smoothed, max(min(minToUnfold, maxToUnfold), minOnStairs));
  return clamp(lift, -2 * settings.maxStep, 2 * settings.maxStep);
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
