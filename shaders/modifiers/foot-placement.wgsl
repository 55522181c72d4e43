// In: a pose made for a flat floor, and the ground. Out: the pelvis and the legs, moved so that each foot is as far
// above the ground as it was above the floor. All is in model space, with +Y up. A slope is the rise along X and Z.

struct Settings {
  ground: Ground,
  pelvis: Joint,
  floor: f32,
  maxStep: f32,
  // The tangent of the steepest ground that a foot lies along.
  steepest: f32,
  align: f32,
  bodyTilt: f32,
  smoothing: f32,
  // Of the hips above the floor, at rest. Small distances are shares of this.
  stance: f32,
}

struct Leg {
  limb: Limb,
  // The foot does not hang on the leg, so it has to be moved along.
  isDetached: bool,
  // The ends of the sole, in the foot's space.
  heel: vec3f,
  toe: vec3f,
}

struct Footing {
  hip: vec3f,
  // How far the ankle may be from the hip.
  reach: f32,
  ankle: vec3f,
  // Of the ground above the floor.
  rise: f32,
  goal: vec3f,
  // 1 on ground within a step, down to 0 where there is none.
  support: f32,
  rotation: vec4f,
  slope: vec2f,
}

const UP = vec3f(0, 1, 0);
// The state is the character's position, its remainder, the body's lift and slope, then two vectors for each leg.
const BODY_AT = 2u;
const LEGS_AT = 3u;

var<private> footings: array<Footing, LEG_COUNT>;
var<private> worldAxes: Affine;
var<private> worldScale: f32;
// World space: where the character was in the last pose, less where it is.
var<private> drift: vec3f;
// The share of what was there in the last pose that smoothing keeps.
var<private> memory: f32;

fn modify() {
  beginGround();
  worldAxes = characterAxes();
  worldScale = max(abs(characterScale()), 1e-10);
  drift = offsetFromCharacter(loadState(0).xyz, loadState(1).xyz);
  let startsOver = isFresh || settings.smoothing == 0 || any(abs(drift) > vec3f(4 * settings.stance * worldScale));
  memory = select(exp(-min(deltaTime() / max(settings.smoothing, 1e-6), 30)), 0, startsOver);
  drift = select(drift, vec3f(), startsOver);
  storeState(0, vec4f(positionOf(loadAffine(record)), 0));
  storeState(1, vec4f(palette[record + RECORD_REMAINDER].xyz, 0));

  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    footings[leg] = findFooting(leg);
  }
  let moved = moveBody();
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    placeFoot(loadLeg(leg), footings[leg], moved);
  }
}

fn remembered(index: u32) -> vec4f {
  return select(vec4f(), loadState(index), memory > 0);
}

fn riseAt(place: vec2f, leg: u32) -> f32 {
  let offset = transformVector(worldAxes, vec3f(place.x, settings.floor, place.y));
  return clamp((groundAt(offset.xz, leg) - offset.y) / worldScale, -1e12, 1e12);
}

// The gentler of the slopes to either side, so that the edge of a step counts as level.
fn slopeAt(place: vec2f, rise: f32, leg: u32) -> vec2f {
  let step = vec2f(0.05 * settings.stance, 0);
  let ahead = vec2f(riseAt(place + step, leg), riseAt(place + step.yx, leg)) - rise;
  let behind = rise - vec2f(riseAt(place - step, leg), riseAt(place - step.yx, leg));
  let slope = clamp(clamp(ahead, min(behind, vec2f()), max(behind, vec2f())) / step.x, vec2f(-1e6), vec2f(1e6));
  return slope * fadeBeyond(length(slope), settings.steepest);
}

// 1 up to the limit, and 0 from half as much again.
fn fadeBeyond(value: f32, limit: f32) -> f32 {
  return saturate(3 - 2 * value / max(limit, 1e-12));
}

fn tiltFor(slope: vec2f) -> vec4f {
  return quatBetween(UP, vec3f(-slope.x, 1, -slope.y));
}

fn findFooting(index: u32) -> Footing {
  let leg = loadLeg(index);
  let hipMatrix = modelMatrix(leg.limb.root);
  let kneeMatrix = affineMultiply(hipMatrix, matrixWithin(leg.limb.root, leg.limb.middle));
  var foot = matrixWithin(leg.limb.middle, leg.limb.tip);
  if (!leg.isDetached) {
    foot = affineMultiply(kneeMatrix, foot);
  }
  let hip = positionOf(hipMatrix);
  let knee = positionOf(kneeMatrix);
  let ankle = positionOf(foot);
  let heel = transformPoint(foot, leg.heel);
  let toe = transformPoint(foot, leg.toe);
  let heights = max(vec2f(heel.y, toe.y) - settings.floor, vec2f());
  let lift = min(heights.x, heights.y);
  // How far the foot may stray from its true height: not at all while it is planted.
  let slack = clamp(lift - 0.02 * settings.stance, 0, settings.maxStep);

  let at = LEGS_AT + index * 2;
  let below = riseAt(ankle.xz, index);
  let slope = slopeAt(ankle.xz, below, index) * fadeBeyond(abs(below), settings.maxStep);
  let wanted = slope * settings.align * fadeBeyond(lift, 0.3 * settings.stance);
  let tilt = mix(wanted, remembered(at + 1).xy, memory * saturate(slack / (0.05 * settings.stance)));

  // The sole rests on whichever of its heel, middle and toe meets the ground first.
  let ends = vec2f(
    riseAt(heel.xz, index) - dot(tilt, heel.xz - ankle.xz),
    riseAt(toe.xz, index) - dot(tilt, toe.xz - ankle.xz),
  ) - (heights - lift);
  let middle = below - (mix(heights.x, heights.y, 0.3) - lift);
  let found = max(middle, max(withinStep(ends.x, below), withinStep(ends.y, below)));
  let support = fadeBeyond(abs(found), settings.maxStep);
  var rise = clamp(found, -settings.maxStep, settings.maxStep) * support;

  // Only what the slope does not foretell is smoothed, so there is no lag on a hill.
  let last = worldToModelVector(remembered(at).xyz + drift);
  let foretold = last.y + dot(slope, ankle.xz - last.xz);
  rise += clamp((foretold - rise) * memory * support, -slack, slack);
  storeState(at, vec4f(transformVector(worldAxes, vec3f(ankle.x, rise, ankle.z)), 0));
  storeState(at + 1, vec4f(tilt, 0, 0));

  let goal = ankle + UP * (rise + (ankle.y - settings.floor) * (sqrt(1 + dot(tilt, tilt)) - 1));
  let reach = max(distance(hip, ankle), 0.995 * (distance(hip, knee) + distance(knee, ankle)));
  return Footing(hip, reach, ankle, rise, goal, support, quatMultiply(tiltFor(tilt), rotationOf(foot)), slope);
}

// A wall that the toe pokes into is not ground.
fn withinStep(rise: f32, instead: f32) -> f32 {
  return select(rise, instead, rise > 1.5 * settings.maxStep);
}

// Tilts the body about the middle of its hips, and lowers it until every foot is in reach. Returns that motion.
fn moveBody() -> Affine {
  var pivot = vec3f();
  var meanFoot = vec2f();
  var slope = vec2f();
  var support = 0.0;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    pivot += footings[leg].hip / f32(LEG_COUNT);
    meanFoot += footings[leg].ankle.xz / f32(LEG_COUNT);
    slope += footings[leg].slope / f32(LEG_COUNT);
    support = max(support, footings[leg].support);
  }
  let last = remembered(BODY_AT);
  let tilt = mix(slopeThroughFeet(meanFoot, slope) * settings.bodyTilt, last.yz, memory);
  let turn = tiltFor(tilt);

  var wanted = 1e30;
  var highest = 1e30;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let footing = footings[leg];
    let hip = pivot + quatRotate(turn, footing.hip - pivot);
    let line = footing.goal - hip;
    wanted = min(wanted, footing.rise - (hip.y - footing.hip.y));
    highest = min(highest, line.y + sqrt(max(footing.reach * footing.reach - dot(line.xz, line.xz), 0)));
  }
  let wasAt = worldToModelVector(drift);
  let foretold = last.x + (wasAt.y - dot(slope, wasAt.xz)) * support;
  let most = 2 * settings.maxStep;
  let lift = clamp(min(mix(wanted, foretold, memory), highest), -most, most);
  storeState(BODY_AT, vec4f(lift, tilt, 0));

  let moved = affineFromParts(pivot - quatRotate(turn, pivot) + UP * lift, turn, vec3f(1));
  let parent = parentMatrix(settings.pelvis);
  let translation = localTranslation(settings.pelvis);
  let position = transformPoint(parent, translation);
  let shift = untransformVector(parent, transformPoint(moved, position) - position);
  setLocalTranslation(settings.pelvis, translation + shift);
  turnJoint(settings.pelvis, parent, turn);
  return moved;
}

// The plane that fits the feet best. Across feet that stand in a line, it leans on the ground's own slope.
fn slopeThroughFeet(meanFoot: vec2f, groundSlope: vec2f) -> vec2f {
  var spread = vec3f(0.01, 0, 0.01);
  var pull = 0.01 * groundSlope;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let offset = (footings[leg].ankle.xz - meanFoot) / settings.stance;
    spread += offset.xxy * offset.xyy;
    pull += offset * (footings[leg].rise / settings.stance);
  }
  let fitted = (spread.zx * pull - spread.y * pull.yx) / max(spread.x * spread.z - spread.y * spread.y, 1e-4);
  return fitted * min(1, settings.steepest / max(length(fitted), 1e-12));
}

fn placeFoot(leg: Leg, footing: Footing, moved: Affine) {
  let limb = leg.limb;
  let translation = localTranslation(limb.tip);
  if (leg.isDetached) {
    // The solver takes a tip's model position for its offset from the knee, when the one does not hang on the other.
    let fromKnee = untransformPoint(modelMatrix(limb.middle), transformPoint(moved, footing.ankle));
    setLocalTranslation(limb.tip, untransformPoint(parentMatrix(limb.tip), fromKnee));
  }
  solveLimb(limb, parentMatrix(limb.root), footing.goal, vec3f(), false, 0);
  let parent = parentMatrix(limb.tip);
  if (leg.isDetached) {
    let shift = untransformVector(parent, footing.goal - transformPoint(parent, translation));
    setLocalTranslation(limb.tip, translation + shift);
  }
  setModelRotation(limb.tip, parent, footing.rotation);
}
