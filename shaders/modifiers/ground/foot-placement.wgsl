// In: a pose made for a flat floor, and the ground. Out: the pelvis and the legs, moved so that each foot is as far
// above the ground as it was above the floor. Everything is in model space, with +Y up.
// A slope is the rise along X and Z.
//
// The steps, and the files that each draws on:
// 1. foot-lock.wgsl holds each foot on the flat floor, if LOCKS_FEET: body-motion, foot-contact, stance, foot-clearance
//    and leg-reach.
// 2. follow-ground.wgsl raises each foot onto the ground: sole, edges and foothold.
// 3. pelvis.wgsl moves the body.
// 4. leg-pose.wgsl bends each leg to its foot.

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
  // Of the thigh and the shin together.
  length: f32,
  // How far the foot is from being planted.
  slack: f32,
}

const UP = vec3f(0, 1, 0);

// Where each file's vectors are in a bank of history.wgsl. foot-shaders.ts counts them as BANK_VECTORS.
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
    if (leg == LEG_COUNT) {
      break;
    }
  }
  if (LOCKS_FEET) {
    endStance();
  }
  let moved = moveBody();
  leg = 0;
  loop {
    placeFoot(loadLeg(leg), footings[leg], moved);
    leg++;
    if (leg == LEG_COUNT) {
      break;
    }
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
  var lock = Lock(Reach(vec3f(), full, max(span, 0.995 * full)), 0, false, 0, leg.limb.bend);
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
  return Footing(animated.hip, animated.ankle, lock, placed, rotation, spans, folded, full, slackAt(animated.lift));
}
