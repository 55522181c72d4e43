// In: a leg's Footing, and the body's motion. Out: the leg, bent so that its foot is there, or as near as it can be.

// The share of a locked foot's twist that the knee follows.
const KNEE_SHARE = 0.5;
// The ceiling is this share of the leg's length below the hip: on smooth ground, and on stairs.
const CEILING_DEPTHS = vec2f(0.28, 0.35);

// A knee flips where its ankle passes close by the hip. So a raised ankle is kept under a ceiling: a parabola around
// the hip, or the animated ankle where that is higher. Returns the height above it. `line` is from the hip to the ankle.
fn heightOverCeiling(footing: Footing, line: vec3f) -> f32 {
  let depth = mix(CEILING_DEPTHS.x, CEILING_DEPTHS.y, footing.placed.onStairs) * footing.length;
  return heightOverParabola(line, depth) - max(heightOverParabola(footing.ankle - footing.hip, depth), 0);
}

fn heightOverParabola(line: vec3f, depth: f32) -> f32 {
  return line.y + depth - dot(line.xz, line.xz) / max(3 * depth, 1e-12);
}

// The foot's place, brought within what the leg can do from where the hip has gone.
fn reachableGoal(footing: Footing, hip: vec3f) -> vec3f {
  var goal = footing.placed.ankle;
  if (LOCKS_FEET) {
    goal = mix(hip, goal, min(1, footing.lock.reach.maxSpan / max(distance(hip, goal), 1e-12)));
  }
  goal.y -= clamp(heightOverCeiling(footing, goal - hip), 0, footing.placed.spareHeight + footing.lock.spareHeight);
  // Nearer to the hip than the leg can fold, the foot slides out along the ground.
  let line = goal - hip;
  let outward = normalizeOr(vec3f(line.x, dot(footing.placed.slope, line.xz), line.z), vec3f());
  let along = dot(line, outward);
  let shortfall = footing.foldedSpan * footing.foldedSpan - dot(line, line);
  return goal + outward * select(0, sqrt(along * along + max(shortfall, 0)) - along, shortfall > 0);
}

fn placeFoot(leg: Leg, footing: Footing, moved: Affine) {
  let limb = Limb(leg.limb.root, leg.limb.middle, leg.limb.tip, footing.lock.bend);
  let goal = reachableGoal(footing, transformPoint(moved, footing.hip));
  let translation = localTranslation(limb.tip);
  if (leg.isDetached) {
    // For a tip that does not descend from the knee, the solver reads its model position as its offset from the knee.
    let fromKnee = untransformPoint(modelMatrix(limb.middle), transformPoint(moved, footing.ankle));
    setLocalTranslation(limb.tip, untransformPoint(parentMatrix(limb.tip), fromKnee));
  }
  let hipParent = parentMatrix(limb.root);
  if (LOCKS_FEET) {
    turnJoint(limb.root, hipParent, quatFromAxisAngle(UP, KNEE_SHARE * footing.lock.twist));
  }
  solveLimb(limb, hipParent, goal, vec3f(), false, 0);
  let parent = parentMatrix(limb.tip);
  if (leg.isDetached) {
    let shift = untransformVector(parent, goal - transformPoint(parent, translation));
    setLocalTranslation(limb.tip, translation + shift);
  }
  setModelRotation(limb.tip, parent, footing.rotation);
}
