// What CCD, FABRIK and Jacobian IK share: links, joint limits and the warm start. src/modifiers/ik/chain.ts fills the
// structs. The solvers work in the space of the root's parent, so no scale above the chain matters.

struct Settings {
  // The root's parent.
  base: Joint,
  iterations: u32,
  // As fractions of the chain's length.
  tolerance: f32,
  damping: f32,
  limitsFollowAnimation: bool,
  isWarm: bool,
}

// A joint that the solver rotates. Parents come first.
struct Link {
  joint: Joint,
  // The next joint toward a tip. NO_JOINT for a tip with an offset, which is then its bone.
  next: Joint,
  // The index of the parent link. 0 for the root.
  parent: u32,
  // A bit for each tip that this link moves.
  tips: u32,
  // In the parent's space: the hinge, or else the axis about which a straight chain starts to bend.
  axis: vec3f,
  // 0, HINGE or CONE.
  limit: u32,
  // Along the bone, in the joint's space after scale.
  bone: vec3f,
  // A hinge's minimum and maximum angle, or a cone's half-angle and twist.
  range: vec2f,
}

struct Tip {
  joint: Joint,
  offset: vec3f,
}

const HINGE = 1u;
const CONE = 2u;

// Working memory starts with each link's incoming rotation. The solver's own data follows.
fn incomingRotation(index: u32) -> vec4f {
  return loadWork(index);
}

// The nearest local rotation that the link's limit allows.
fn applyLimit(index: u32, link: Link, rotation: vec4f) -> vec4f {
  if (!HAS_LIMITS || link.limit == 0) {
    return quatNormalize(rotation);
  }
  let reference = select(restLocalRotation(link.joint), incomingRotation(index), settings.limitsFollowAnimation);
  let offset = quatNormalize(quatMultiply(rotation, quatInverse(reference)));
  let isHinge = link.limit == HINGE;
  let axis = select(quatRotate(reference, link.bone), link.axis, isHinge);
  let range = select(vec2f(-link.range.y, link.range.y), link.range, isHinge);

  // Measured from the middle of the range, so that an angle outside it goes to the nearer end.
  let middle = (range.x + range.y) / 2;
  let revolutions = (twistAngle(offset, axis) - middle) / (2 * PI);
  let angle = clamp(middle + (revolutions - round(revolutions)) * 2 * PI, range.x, range.y);
  let swing = quatMultiply(offset, quatInverse(quatTwist(offset, axis)));
  let swingAxis = perpendicular(axis, swing.xyz * select(1.0, -1.0, swing.w < 0));
  let allowed = quatFromAxisAngle(swingAxis, select(min(quatAngle(swing), link.range.x), 0, isHinge));
  return quatMultiply(quatMultiply(allowed, quatFromAxisAngle(axis, angle)), reference);
}

// The rotation from one direction to another, in the parent's space. A hinge rotates about its axis only.
fn rotationBetween(link: Link, start: vec3f, end: vec3f) -> vec4f {
  let hinge = link.axis * f32(link.limit == HINGE);
  return quatBetweenAbout(flatten(start, hinge), flatten(end, hinge), link.axis);
}

// Starts from the incoming pose, within the limits. A warm start adds the change that the previous solution made.
fn beginChain() {
  for (var index = 0u; index < linkCount(); index++) {
    let link = loadLink(index);
    let incoming = localRotation(link.joint);
    storeWork(index, incoming);
    let warmStart = select(NO_ROTATION, quatNormalize(loadState(index)), settings.isWarm && !isFresh);
    setLocalRotation(link.joint, applyLimit(index, link, quatMultiply(incoming, warmStart)));
  }
}

// Stores the solver's change to each link for the next warm start, or no change unless `isSolved`.
fn endChain(isSolved: bool) {
  if (settings.isWarm && (isFresh || deltaTime() > 0)) {
    for (var index = 0u; index < linkCount(); index++) {
      let change = quatMultiply(quatInverse(incomingRotation(index)), localRotation(loadLink(index).joint));
      storeState(index, select(NO_ROTATION, change, isSolved));
    }
  }
}

// The shape of the chain from the root to one tip.
struct Reach {
  root: vec3f,
  tip: vec3f,
  length: f32,
  // The direction of the first bone, and the largest distance from that line to a joint or the goal.
  line: vec3f,
  deviation: f32,
}

fn measureReach(tipIndex: u32, goal: vec3f) -> Reach {
  let tip = loadTip(tipIndex);
  let root = localTranslation(loadLink(0).joint);
  var reach = Reach(root, root, 0, vec3f(), 0);
  var matrix = IDENTITY;
  for (var index = 0u; index < linkCount(); index++) {
    let link = loadLink(index);
    if ((link.tips & (1u << tipIndex)) != 0) {
      matrix = affineMultiply(matrix, localMatrix(link.joint));
      extendReach(&reach, positionOf(matrix));
      if (link.joint == tip.joint) {
        extendReach(&reach, transformPoint(matrix, tip.offset));
      } else if (link.joint == parentOf(tip.joint)) {
        extendReach(&reach, transformPoint(matrix, localTranslation(tip.joint)));
      }
    }
  }
  reach.deviation = max(reach.deviation, length(flatten(goal - root, reach.line)));
  return reach;
}

fn extendReach(reach: ptr<function, Reach>, point: vec3f) {
  (*reach).line = normalizeOr((*reach).line, normalizeOr(point - (*reach).root, vec3f()));
  (*reach).length += distance(point, (*reach).tip);
  (*reach).deviation = max((*reach).deviation, length(flatten(point - (*reach).root, (*reach).line)));
  (*reach).tip = point;
}

// A chain that lies along the line to its goal gives a solver no way to bend. This bows it into a shallow arc.
fn bendIfStraight(tipIndex: u32, goal: vec3f, reach: Reach) {
  let size = max(reach.length, TINY);
  let straightness = saturate(2 - reach.deviation / size * 40);
  let isBehind = dot(goal - reach.root, reach.tip - reach.root) < 0;
  let slack = select(saturate(1 - distance(goal, reach.root) / size), 1, isBehind);
  // Tips that pull equally to both sides of a straight trunk would keep it straight, so a tree always bows a little.
  let bow = max(straightness * min(3 * sqrt(slack), 1), select(0, 0.05, tipCount() > 1));
  if (bow <= 0) {
    return;
  }
  for (var index = 0u; index < linkCount(); index++) {
    let link = loadLink(index);
    if ((link.tips & (1u << tipIndex)) != 0) {
      var angle = select(bow / f32(linkCount()), -bow / 2, index == 0 && !isBehind);
      angle = select(angle, abs(angle) * select(1.0, -1.0, link.range.y < -link.range.x), link.limit == HINGE);
      let delta = quatFromAxisAngle(link.axis, angle);
      setLocalRotation(link.joint, applyLimit(index, link, quatMultiply(delta, localRotation(link.joint))));
    }
  }
}
