// Forward and backward reaching. In: a target. Out: the rotations of a chain.

// A round that leaves more of the error than this has stalled.
const STALLED = 0.95;

fn solveChain(goal: vec3f, tolerance: f32, rounds: u32) {
  var error = distance(followChain(false), goal);
  var isSlow = false;
  var left = rounds;
  while (left > 0 && error > tolerance) {
    if (isSlow) {
      matchSpan(goal);
      swingEndsToward(goal);
    }
    reachBackward(goal);
    let before = error;
    error = distance(followChain(true), goal);
    left--;
    // The backward pass knows nothing of limits. Where they stall it, descent takes the rounds that are left.
    if (HAS_LIMITS && error > before * STALLED) {
      break;
    }
    isSlow = error > before * SLOW;
  }
  if (HAS_LIMITS && error > tolerance) {
    descendUntil(goal, tolerance, left, 1);
  }
}

// Pins the tip to the goal, and drags each bone's start after its end.
fn reachBackward(goal: vec3f) {
  var end = goal;
  for (var left = linkCount(); left > 0; left--) {
    let index = left - 1;
    let bone = loadWork(linkCount() + index);
    let start = boneEnd(max(index, 1) - 1);
    storeBoneEnd(index, end, bone.w);
    end += normalizeOr(start - end, normalizeOr(start - bone.xyz, vec3f())) * bone.w;
  }
}

// Reaching turns a folded chain about its root only slowly, so this does it in one go.
fn swingEndsToward(goal: vec3f) {
  let root = localTranslation(loadLink(0).joint);
  let swing = quatBetween(boneEnd(linkCount() - 1) - root, goal - root);
  for (var index = 0u; index < linkCount(); index++) {
    let bone = loadWork(linkCount() + index);
    storeBoneEnd(index, root + quatRotate(swing, bone.xyz - root), bone.w);
  }
}
