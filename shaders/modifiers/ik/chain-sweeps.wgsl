// Sweeps along a chain with one tip, for FABRIK and CCD. Points are in the space of the root's parent.

// Where each link's bone ends, or should. The last is the tip.
fn boneEnd(index: u32) -> vec3f {
  return loadWork(linkCount() + index).xyz;
}

// w: the bone's length.
fn storeBoneEnd(index: u32, end: vec3f, boneLength: f32) {
  storeWork(linkCount() + index, vec4f(end, boneLength));
}

// In the joint's own space.
fn boneOf(link: Link) -> vec3f {
  if (link.next == NO_JOINT) {
    return loadTip(0).offset;
  }
  return localTranslation(link.next);
}

// Notes where the bones end. With `aims`, each link first turns toward the end noted for it. It does so by the
// shortest swing from its incoming rotation, so no twist builds up over rounds or frames. Returns the tip.
fn followChain(aims: bool) -> vec3f {
  var parent = IDENTITY;
  var end: vec3f;
  for (var index = 0u; index < linkCount(); index++) {
    let link = loadLink(index);
    let bone = boneOf(link);
    let translation = localTranslation(link.joint);
    let scale = localScale(link.joint);
    var rotation = localRotation(link.joint);
    if (aims) {
      rotation = select(incomingRotation(index), rotation, link.limit == HINGE);
      let turn = linkTurn(link, quatRotate(rotation, bone * scale), untransformPoint(parent, boneEnd(index)) - translation);
      rotation = limited(index, link, quatMultiply(turn, rotation));
      setLocalRotation(link.joint, rotation);
    }
    parent = affineMultiply(parent, affineFromParts(translation, rotation, scale));
    end = transformPoint(parent, bone);
    storeBoneEnd(index, end, distance(end, positionOf(parent)));
  }
  return end;
}

// One round of cyclic coordinate descent: from tip to root, each link turns the tip toward the goal.
// Tip and goal climb from each joint's space to its parent's, so a round is linear in the links. Returns the tip.
fn descend(goal: vec3f, share: f32) -> vec3f {
  var localGoal = goal;
  for (var index = 0u; index < linkCount(); index++) {
    let joint = loadLink(index).joint;
    let offset = localGoal - localTranslation(joint);
    storeBoneEnd(index, offset, 0);
    localGoal = untransformVector(affineFromParts(vec3f(), localRotation(joint), localScale(joint)), offset);
  }
  var tip = boneOf(loadLink(linkCount() - 1));
  for (var left = linkCount(); left > 0; left--) {
    let index = left - 1;
    let link = loadLink(index);
    let scaled = tip * localScale(link.joint);
    var rotation = localRotation(link.joint);
    let turn = quatPower(linkTurn(link, quatRotate(rotation, scaled), boneEnd(index)), select(share, 1, index == 0));
    rotation = limited(index, link, quatMultiply(turn, rotation));
    setLocalRotation(link.joint, rotation);
    tip = localTranslation(link.joint) + quatRotate(rotation, scaled);
  }
  return tip;
}

// Both solvers crawl where a chain is nearly straight or nearly folded, since turning one link then hardly changes
// its span. This opens or closes all its bends at once, by one step of Newton's method, and notes the new ends.
fn matchSpan(goal: vec3f) {
  let root = localTranslation(loadLink(0).joint);
  let span = boneEnd(linkCount() - 1) - root;
  let line = normalizeOr(span, vec3f());
  var slope = 0.0;
  var start = root;
  for (var index = 0u; index < linkCount(); index++) {
    let bone = loadWork(linkCount() + index);
    let across = flatten(bone.xyz - start, line);
    slope += dot(across, across) / max(bone.w, TINY);
    start = bone.xyz;
  }
  let pull = clamp((distance(goal, root) - length(span)) / max(slope, 1e-20), -0.5, 1);
  start = root;
  var end = root;
  for (var index = 0u; index < linkCount(); index++) {
    let bone = loadWork(linkCount() + index);
    end += normalizeOr(bone.xyz - start + line * pull * bone.w, line) * bone.w;
    storeBoneEnd(index, end, bone.w);
    start = bone.xyz;
  }
}

// A round that leaves more of the error than this is slow.
const SLOW = 0.7;

fn descendUntil(goal: vec3f, tolerance: f32, rounds: u32, firstShare: f32) {
  var share = firstShare;
  var error = 1e30;
  for (var left = rounds; left > 0; left--) {
    let before = error;
    error = distance(descend(goal, share), goal);
    share = min(share * 1.5, 1);
    let isDone = error <= tolerance || left == 1;
    // Where limits put the goal out of reach every round is slow, so the last ones are left to settle.
    let needsHelp = !isDone && error > before * SLOW && (left > rounds / 2 || !HAS_LIMITS);
    if (needsHelp || (isDone && !HAS_LIMITS)) {
      followChain(false);
      if (needsHelp) {
        matchSpan(goal);
      }
      // Without help this moves no joint, and only takes out the twist that the rounds left.
      followChain(true);
    }
    if (isDone) {
      break;
    }
  }
}

// Runs the solver's `solveChain(goal, tolerance, rounds)` where there is a target that straightening will not do for.
fn modify() {
  let wanted = readTarget(0);
  if (wanted.isSet) {
    let goal = untransformPoint(modelMatrix(settings.base), wanted.position);
    beginChain();
    let reach = measureReach(0, goal);
    let tolerance = settings.tolerance * reach.length;
    if (distance(goal, reach.root) >= reach.length && !HAS_LIMITS) {
      for (var index = 0u; index < linkCount(); index++) {
        storeBoneEnd(index, goal, 0);
      }
      followChain(true);
    } else if (distance(goal, reach.tip) > tolerance) {
      bendIfStraight(0, goal, reach);
      solveChain(goal, tolerance, lodIterations(settings.iterations));
    }
  }
  endChain(wanted.isSet);
}
