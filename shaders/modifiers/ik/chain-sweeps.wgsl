// Sweeps along a chain with one tip, for FABRIK and CCD. Points are in the space of the root's parent.

// The actual or the wanted end of a link's bone. The last link's end is the tip.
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

// Stores where the bones end, from root to tip, and returns the tip. With `aims`, each link first rotates toward its
// stored end, by the shortest swing from its incoming rotation, so that no twist builds up over iterations or frames.
fn forwardPass(aims: bool) -> vec3f {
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
      let wanted = untransformPoint(parent, boneEnd(index)) - translation;
      let delta = rotationBetween(link, quatRotate(rotation, bone * scale), wanted);
      rotation = applyLimit(index, link, quatMultiply(delta, rotation));
      setLocalRotation(link.joint, rotation);
    }
    parent = affineMultiply(parent, affineFromParts(translation, rotation, scale));
    end = transformPoint(parent, bone);
    storeBoneEnd(index, end, distance(end, positionOf(parent)));
  }
  return end;
}

// One iteration of cyclic coordinate descent: from tip to root, each link rotates the tip toward the goal.
// The tip and the goal are transformed one joint at a time, so the cost is linear in the links. Returns the tip.
fn descend(goal: vec3f, share: f32) -> vec3f {
  var localGoal = goal;
  for (var index = 0u; index < linkCount(); index++) {
    let joint = loadLink(index).joint;
    let offset = localGoal - localTranslation(joint);
    storeBoneEnd(index, offset, 0);
    localGoal = untransformVector(affineFromParts(vec3f(), localRotation(joint), localScale(joint)), offset);
  }
  var tip = boneOf(loadLink(linkCount() - 1));
  for (var remaining = linkCount(); remaining > 0; remaining--) {
    let index = remaining - 1;
    let link = loadLink(index);
    let scaled = tip * localScale(link.joint);
    var rotation = localRotation(link.joint);
    let whole = rotationBetween(link, quatRotate(rotation, scaled), boneEnd(index));
    let delta = quatPower(whole, select(share, 1, index == 0));
    rotation = applyLimit(index, link, quatMultiply(delta, rotation));
    setLocalRotation(link.joint, rotation);
    tip = localTranslation(link.joint) + quatRotate(rotation, scaled);
  }
  return tip;
}

// Both solvers converge slowly where a chain is nearly straight or nearly folded, since rotating one link then hardly
// changes its span. This opens or closes all bends at once, by one step of Newton's method, and stores the new ends.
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

// An iteration that leaves more than this fraction of the error is slow.
const SLOW = 0.7;

fn descendUntil(goal: vec3f, tolerance: f32, iterations: u32, firstShare: f32) {
  var share = firstShare;
  var error = 1e30;
  for (var remaining = iterations; remaining > 0; remaining--) {
    let before = error;
    error = distance(descend(goal, share), goal);
    share = min(share * 1.5, 1);
    let isDone = error <= tolerance || remaining == 1;
    // Where limits put the goal out of reach, every iteration is slow. So the later half skip matchSpan, and settle.
    let shouldMatchSpan = !isDone && error > before * SLOW && (remaining > iterations / 2 || !HAS_LIMITS);
    if (shouldMatchSpan || (isDone && !HAS_LIMITS)) {
      forwardPass(false);
      if (shouldMatchSpan) {
        matchSpan(goal);
      }
      // Without matchSpan this moves no joint, and only removes the twist that the iterations left.
      forwardPass(true);
    }
    if (isDone) {
      break;
    }
  }
}

// Points a chain without limits straight at a target that is out of reach. Otherwise runs the solver's `solveChain`.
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
      forwardPass(true);
    } else if (distance(goal, reach.tip) > tolerance) {
      bendIfStraight(0, goal, reach);
      solveChain(goal, tolerance, lodIterations(settings.iterations));
    }
  }
  endChain(wanted.isSet);
}
