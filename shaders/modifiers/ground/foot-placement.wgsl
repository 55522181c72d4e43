// In: a pose made for a flat floor, and the ground. Out: the pelvis and the legs, moved so that each foot is as far
// above the ground as it was above the floor. Everything is in model space, with +Y up.
// A slope is the rise along X and Z.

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
  hip: vec3f,
  // The minimum and maximum distance from the hip to the ankle.
  reach: vec2f,
  // As animated.
  ankle: vec3f,
  goal: vec3f,
  // How far the ground moves the ankle up.
  rise: f32,
  // How far the body should move up for this foot.
  bodyRise: f32,
  // 1 on ground within maxStep, down to 0 where there is no such ground.
  support: f32,
  rotation: vec4f,
  // The part of `rotation` that the lock adds, in radians about +Y.
  twist: f32,
  slope: vec2f,
  // How far the foot is from being planted.
  slack: f32,
  // From the hip to the ankle with the knee fully bent.
  folded: f32,
  // The same, at the straightest that the lock allows.
  maxSpan: f32,
}

const UP = vec3f(0, 1, 0);
// The share of a locked foot's twist that the knee follows.
const KNEE_SHARE = 0.5;
// The ground raises a lifted ankle no nearer to the height of the hip than this share of the leg's length.
const MIN_LEG_HEIGHT = 0.45;

// Where each file's vectors are in a bank of history.wgsl. foot-placement.ts counts them as BANK_VECTORS.
const BODY_AT = POSITION_VECTORS;
const GROUNDINGS_AT = BODY_AT + 1;
const GROUNDING_VECTORS = 3u;
const MOTION_AT = GROUNDINGS_AT + GROUNDING_VECTORS * LEG_COUNT;
const STANCE_AT = MOTION_AT + 2;
const LOCKS_AT = STANCE_AT + 1;
const LOCK_VECTORS = 5u;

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
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    footings[leg] = findFooting(leg);
  }
  if (LOCKS_FEET) {
    endStance();
  }
  let moved = moveBody();
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    placeFoot(loadLeg(leg), footings[leg], moved);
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
  return AnimatedLeg(hip, ankle, foot, rotationOf(foot), bones, transformProbes(leg, foot));
}

fn findFooting(index: u32) -> Footing {
  let leg = loadLeg(index);
  let animated = readLeg(leg);
  let full = animated.bones.x + animated.bones.y;
  let folded = abs(animated.bones.x - animated.bones.y);
  let span = distance(animated.hip, animated.ankle);
  var reach = vec2f(min(span, mix(folded, full, 0.3)), max(span, 0.995 * full));
  var rotation = animated.rotation;
  let grounding = recallGrounding(index);
  var lock = Lock();
  var maxSpan = full;
  if (LOCKS_FEET) {
    lock = lockFoot(leg, index, animated, grounding);
    maxSpan = softReach(animated, lock.offset);
    // The pelvis does not drop for a released foot that is in the air. That foot falls short.
    let airborne = saturate((animated.lift / settings.hipHeight - stance.hover - SOLE_HEIGHTS.z) / 0.1);
    reach.y = maxSpan + airborne * max(distance(animated.hip, animated.ankle + lock.offset) - maxSpan, 0);
    rotation = quatMultiply(quatFromAxisAngle(UP, lock.twist), rotation);
  }

  let headroom = max(animated.hip.y - animated.ankle.y - MIN_LEG_HEIGHT * full, 0);
  let maxRise = select(1e12, recall(BODY_AT).x + headroom, hasHistory);
  let flat = FlatFoot(animated.ankle + lock.offset, animated.lift + lock.offset.y, maxRise, lock.isHeld);
  let placed = followGround(leg, index, flat, grounding);
  rotation = quatMultiply(tiltFor(placed.tilt), rotation);
  return Footing(animated.hip, reach, animated.ankle, placed.ankle, placed.rise, placed.bodyRise, placed.support, rotation, lock.twist, placed.slope, slackAt(animated.lift), folded, maxSpan);
}

fn placeFoot(leg: Leg, footing: Footing, moved: Affine) {
  let limb = leg.limb;
  var goal = footing.goal;
  let hip = transformPoint(moved, footing.hip);
  if (LOCKS_FEET) {
    goal = mix(hip, goal, min(1, footing.maxSpan / max(distance(hip, goal), 1e-12)));
  }
  // Nearer to the hip than the leg can fold, the foot slides out along the ground.
  let line = goal - hip;
  let outward = normalizeOr(vec3f(line.x, dot(footing.slope, line.xz), line.z), vec3f());
  let along = dot(line, outward);
  let shortfall = footing.folded * footing.folded - dot(line, line);
  goal += outward * select(0, sqrt(along * along + max(shortfall, 0)) - along, shortfall > 0);
  let translation = localTranslation(limb.tip);
  if (leg.isDetached) {
    // For a tip that does not descend from the knee, the solver reads its model position as its offset from the knee.
    let fromKnee = untransformPoint(modelMatrix(limb.middle), transformPoint(moved, footing.ankle));
    setLocalTranslation(limb.tip, untransformPoint(parentMatrix(limb.tip), fromKnee));
  }
  let hipParent = parentMatrix(limb.root);
  if (LOCKS_FEET) {
    turnJoint(limb.root, hipParent, quatFromAxisAngle(UP, KNEE_SHARE * footing.twist));
  }
  solveLimb(limb, hipParent, goal, vec3f(), false, 0);
  let parent = parentMatrix(limb.tip);
  if (leg.isDetached) {
    let shift = untransformVector(parent, goal - transformPoint(parent, translation));
    setLocalTranslation(limb.tip, translation + shift);
  }
  setModelRotation(limb.tip, parent, footing.rotation);
}
