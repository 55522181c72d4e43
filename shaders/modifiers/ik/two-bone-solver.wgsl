// Bends a limb of two bones so that its tip reaches a goal. `findLimb` in src/modifiers/ik/limb.ts fills a Limb.
// HAS_RIGID_JOINTS is false where no joint lies between a limb's root, middle and tip.

struct Limb {
  root: Joint,
  middle: Joint,
  tip: Joint,
  // Which way the middle joint points when a straight limb bends, in its parent's space.
  bend: vec3f,
}

// Below this sine of its bend a limb counts as nearly straight, and Limb.bend decides which way it bends.
const NEARLY_STRAIGHT = 0.1;
// Only a limb with non-uniform scale, whose lower bone changes length as it rotates, takes more than one iteration.
const MAX_LIMB_ITERATIONS = 16u;

// `parent` is parentMatrix(limb.root). `goal` and `pole` are in model space; `hasPole` false keeps the animated
// bend. `softness` is the share of the limb's length over which it eases into full stretch.
fn solveLimb(limb: Limb, parent: Affine, goal: vec3f, pole: vec3f, hasPole: bool, softness: f32) {
  // Everything is in the space of the root's parent, and relative to the root, so no scale above the limb matters.
  let origin = localTranslation(limb.root);
  let toGoal = untransformPoint(parent, goal) - origin;
  let rootRotation = localRotation(limb.root);
  let rootAxes = affineFromParts(vec3f(), rootRotation, localScale(limb.root));
  var middleParent = rootAxes;
  if (HAS_RIGID_JOINTS && parentOf(limb.middle) != limb.root) {
    middleParent = affineMultiply(rootAxes, matrixWithin(limb.root, parentOf(limb.middle)));
  }
  var tipOffset = localTranslation(limb.tip);
  for (var joint = parentOf(limb.tip); HAS_RIGID_JOINTS && joint != limb.middle && joint != NO_JOINT; joint = parentOf(joint)) {
    tipOffset = localTranslation(joint) + quatRotate(localRotation(joint), tipOffset * localScale(joint));
  }
  tipOffset *= localScale(limb.middle);
  var middleRotation = localRotation(limb.middle);

  let upper = transformPoint(middleParent, localTranslation(limb.middle));
  var lower = transformVector(middleParent, quatRotate(middleRotation, tipOffset));
  let upperLength = length(upper);
  let along = normalizeOr(upper, normalizeOr(lower, vec3f(0, 1, 0)));
  let deflection = flatten(normalizeOr(lower, along), along);
  let defaultInward = -perpendicular(along, transformVector(middleParent, limb.bend));
  let inward = perpendicular(along, deflection + defaultInward * 2 * max(NEARLY_STRAIGHT - length(deflection), 0));
  let hinge = cross(along, inward);

  var iterations = 0u;
  var lowerLength: f32;
  loop {
    lowerLength = length(lower);
    let reach = softened(length(toGoal), upperLength + lowerLength, softness);
    let bent = bendFor(upperLength, lowerLength, reach);
    let wanted = untransformVector(middleParent, along * bent.y + inward * bent.x);
    let delta = quatBetweenAbout(quatRotate(middleRotation, tipOffset), wanted, untransformVector(middleParent, hinge));
    middleRotation = quatNormalize(quatMultiply(delta, middleRotation));
    lower = transformVector(middleParent, quatRotate(middleRotation, tipOffset));
    iterations++;
    if (!HAS_SCALES || abs(length(lower) - lowerLength) <= 1e-5 * lowerLength || iterations >= MAX_LIMB_ITERATIONS) {
      break;
    }
  }
  setLocalRotation(limb.middle, middleRotation);

  // A limb that is folded onto its root has no direction, so it takes the direction that it would unfold along.
  let span = upper + lower;
  let line = normalizeOr(select(inward, span, length(span) > 1e-6 * upperLength), inward);
  let goalLine = normalizeOr(select(line, toGoal, length(toGoal) > 1e-6 * upperLength), line);
  var swing = quatBetweenAbout(line, goalLine, hinge);
  if (hasPole) {
    let outward = quatRotate(swing, cross(line, hinge));
    let poleSide = flatten(normalizeOr(untransformPoint(parent, pole) - origin, vec3f()), goalLine);
    // A pole in line with the goal gives no direction, so the animated bend is kept.
    let side = perpendicular(goalLine, poleSide + outward * max(1e-3 - length(poleSide), 0));
    swing = quatMultiply(turnAbout(goalLine, outward, side), swing);
  }
  setLocalRotation(limb.root, quatNormalize(quatMultiply(swing, rootRotation)));
}

fn softened(reach: f32, full: f32, softness: f32) -> f32 {
  let zone = full * softness;
  let into = reach - (full - zone);
  return select(reach, full - zone * exp(-clamp(into / max(zone, TINY), 0, 30)), into > 0);
}

// Sine and cosine of the angle between two bones that span `reach`, or as close to it as they can.
// The half-angle form is exact at both ends, where the law of cosines is not.
fn bendFor(upper: f32, lower: f32, reach: f32) -> vec2f {
  let span = clamp(reach, abs(upper - lower), upper + lower);
  let shut = max((upper + lower - span) * (upper + lower + span), 0);
  let open = max((span - abs(upper - lower)) * (span + abs(upper - lower)), 0);
  let total = shut + open;
  return select(vec2f(0, 1), vec2f(2 * sqrt(shut) * sqrt(open), open - shut) / max(total, TINY), total > TINY);
}
