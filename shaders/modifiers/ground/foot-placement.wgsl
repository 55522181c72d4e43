// In: a pose made for a flat floor, and the ground. Out: the pelvis and the legs, moved so that each foot is as far
// above the ground as it was above the floor. Everything is in model space, with +Y up.
// A slope is the rise along X and Z.
//
// For each leg, foot-lock.wgsl holds the foot on the flat floor, and follow-ground.wgsl raises it onto the ground. Then
// pelvis.wgsl moves the body, and each leg is bent to its foot.

struct Settings {
  ground: Ground,
  pelvis: Joint,
  floor: f32,
  maxStep: f32,
  // The tangent of the steepest ground that a foot lies along.
  maxSlope: f32,
  align: f32,
  bodyTilt: f32,
  // Of the smoothing, in seconds. 0 for none.
  timeConstant: f32,
  // Above the floor, at rest. Small distances are fractions of this height.
  hipHeight: f32,
}

struct Leg {
  limb: Limb,
  // The foot is not a descendant of the leg, so it has to be moved separately.
  isDetached: bool,
  firstProbe: u32,
  endProbe: u32,
}

// One leg, as the clips and the earlier modifiers left it.
struct AnimatedLeg {
  hip: vec3f,
  knee: vec3f,
  ankle: vec3f,
  foot: Affine,
  rotation: vec4f,
  // The lengths of the thigh and the shin.
  bones: vec2f,
  // The height of the sole's lowest point above the floor.
  lift: f32,
}

// Where one foot should go, and what its leg allows.
struct Footing {
  // As animated.
  hip: vec3f,
  ankle: vec3f,
  lock: Lock,
  placed: GroundedFoot,
  rotation: vec4f,
  // The minimum and maximum distance from the hip to the ankle, for the pelvis.
  spans: vec2f,
  // The same with the knee fully bent.
  foldedSpan: f32,
  // How far the foot is from being planted.
  slack: f32,
}

const UP = vec3f(0, 1, 0);
// The share of a locked foot's twist that the knee follows.
const KNEE_SHARE = 0.5;

// Where each file's vectors are in a bank of history.wgsl. foot-placement.ts counts them as BANK_VECTORS.
const BODY_AT = POSITION_VECTORS;
const GROUNDINGS_AT = BODY_AT + 1;
const GROUNDING_VECTORS = 3u;
const MOTION_AT = GROUNDINGS_AT + GROUNDING_VECTORS * LEG_COUNT;
const STANCE_AT = MOTION_AT + 2;
const LOCKS_AT = STANCE_AT + 1;
const LOCK_VECTORS = 6u;

var<private> footings: array<Footing, LEG_COUNT>;
var<private> worldAxes: Affine;
var<private> worldScale: f32;
// The weight that smoothing gives to the previous pose's values.
var<private> decay: f32;

fn modify() {
  beginGround();
  worldAxes = characterAxes();
  worldScale = max(abs(characterScale()), 1e-10);
  beginHistory();
  decay = decayOver(settings.timeConstant);

  if (LOCKS_FEET) {
    trackBodyMotion();
    beginStance();
  }
  // These loops test at the end. A software adapter runs the body of a `for` once more, with its lanes masked off.
  var leg = 0u;
  loop {
    footings[leg] = findFooting(leg);
    leg++;
    continuing { break if leg == LEG_COUNT; }
  }
  if (LOCKS_FEET) {
    endStance();
  }
  let moved = moveBody();
  leg = 0;
  loop {
    placeFoot(loadLeg(leg), footings[leg], moved);
    leg++;
    continuing { break if leg == LEG_COUNT; }
  }
}

fn limitLength(v: vec2f, limit: f32) -> vec2f {
  return v * min(1, limit / max(length(v), 1e-12));
}

// Also puts the sole's points in working memory.
fn readLeg(leg: Leg) -> AnimatedLeg {
  let hipMatrix = modelMatrix(leg.limb.root);
  let kneeMatrix = affineMultiply(hipMatrix, matrixWithin(leg.limb.root, leg.limb.middle));
  var foot = matrixWithin(leg.limb.middle, leg.limb.tip);
  if (!leg.isDetached) {
    foot = affineMultiply(kneeMatrix, foot);
  }
  let hip = positionOf(hipMatrix);
  let knee = positionOf(kneeMatrix);
  let ankle = positionOf(foot);
  let bones = vec2f(distance(hip, knee), distance(knee, ankle));
  return AnimatedLeg(hip, knee, ankle, foot, rotationOf(foot), bones, transformProbes(leg, foot));
}

fn findFooting(index: u32) -> Footing {
  let leg = loadLeg(index);
  let animated = readLeg(leg);
  let full = animated.bones.x + animated.bones.y;
  let folded = abs(animated.bones.x - animated.bones.y);
  let span = distance(animated.hip, animated.ankle);
  let grounding = recallGrounding(index);
  var ankle = animated.ankle.xz;
  if (LOCKS_FEET) {
    ankle += lastOffset(index);
  }
  let surface = findSurface(index, ankle, animated.lift, grounding);
  var lock = Lock(Reach(vec3f(), full, max(span, 0.995 * full)), 0, false, leg.limb.bend);
  var rotation = animated.rotation;
  if (LOCKS_FEET) {
    lock = lockFoot(leg, index, animated, surface.tilt);
    rotation = quatMultiply(quatFromAxisAngle(UP, lock.twist), rotation);
  }
  let offset = lock.reach.offset;
  let foot = FlatFoot(animated.ankle + offset, animated.lift + offset.y, lock.isHeld, surface);
  let placed = followGround(leg, index, foot, grounding);
  rotation = quatMultiply(tiltFor(surface.tilt), rotation);
  let spans = vec2f(min(span, mix(folded, full, 0.3)), lock.reach.pelvisSpan);
  return Footing(animated.hip, animated.ankle, lock, placed, rotation, spans, folded, slackAt(animated.lift));
}

// The foot's place, brought within what the leg can do from where the hip has gone.
fn reachableGoal(footing: Footing, hip: vec3f) -> vec3f {
  var goal = footing.placed.ankle;
  if (LOCKS_FEET) {
    goal = mix(hip, goal, min(1, footing.lock.reach.maxSpan / max(distance(hip, goal), 1e-12)));
  }
  // A climbing foot stays under a parabola around the hip, since the knee flips where the ankle passes close by.
  let aside = distance(goal.xz, hip.xz);
  let ceiling = hip.y - footing.spans.x + aside * aside / max(2 * footing.spans.x, 1e-12);
  goal.y -= clamp(goal.y - ceiling, 0, footing.placed.spareHeight);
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
