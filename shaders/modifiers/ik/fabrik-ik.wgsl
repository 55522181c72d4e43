// Forward and backward reaching. In: a target. Out: the rotations of a chain.

// An iteration that leaves more than this fraction of the error has stalled.
const STALLED = 0.95;

fn solveChain(goal: vec3f, tolerance: f32, iterations: u32) {
  var error = distance(forwardPass(false), goal);
  var isSlow = false;
  var remaining = iterations;
  while (remaining > 0 && error > tolerance) {
    if (isSlow) {
      matchSpan(goal);
      swingEndsToward(goal);
    }
    reachBackward(goal);
    let before = error;
    error = distance(forwardPass(true), goal);
    remaining--;
    // The backward pass ignores limits. Where limits stall FABRIK, CCD takes the remaining iterations.
    if (HAS_LIMITS && error > before * STALLED) {
      break;
    }
    isSlow = error > before * SLOW;
  }
  if (HAS_LIMITS && error > tolerance) {
    descendUntil(goal, tolerance, remaining, 1);
  }
}

// Pins the tip to the goal, and drags each bone's start after its end.
fn reachBackward(goal: vec3f) {
  var end = goal;
  for (var remaining = linkCount(); remaining > 0; remaining--) {
    let index = remaining - 1;
    let bone = loadWork(linkCount() + index);
    let start = boneEnd(max(index, 1) - 1);
    storeBoneEnd(index, end, bone.w);
    end += normalizeOr(start - end, normalizeOr(start - bone.xyz, vec3f())) * bone.w;
  }
}

// FABRIK rotates a folded chain about its root only slowly, so this makes that rotation in one step.
fn swingEndsToward(goal: vec3f) {
  let root = localTranslation(loadLink(0).joint);
  let swing = quatBetween(boneEnd(linkCount() - 1) - root, goal - root);
  for (var index = 0u; index < linkCount(); index++) {
    let bone = loadWork(linkCount() + index);
    storeBoneEnd(index, root + quatRotate(swing, bone.xyz - root), bone.w);
  }
}
