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

// A point of a sole, in the space of the ankle or of one of the ankle's descendants.
struct Probe {
  offset: vec3f,
  joint: Joint,
}

// Where one foot should go, and what its leg allows.
struct Footing {
  hip: vec3f,
  // The minimum and maximum distance from the hip to the ankle.
  reach: vec2f,
  ankle: vec3f,
  // How far the ankle has to move up.
  rise: f32,
  // 1 on ground within maxStep, down to 0 where there is no such ground.
  support: f32,
  rotation: vec4f,
  slope: vec2f,
  // How far smoothing may take the foot from its true height.
  slack: f32,
  // From the hip to the ankle with the knee fully bent.
  folded: f32,
}

const UP = vec3f(0, 1, 0);
// The state is the character's position, its remainder, the body's lift and slope, then two vectors for each leg.
const BODY_AT = 2u;
const LEGS_AT = 3u;

var<private> footings: array<Footing, LEG_COUNT>;
var<private> worldAxes: Affine;
var<private> worldScale: f32;
// World space: the character's position in the previous pose, minus its position now.
var<private> drift: vec3f;
// The weight that smoothing gives to the previous pose's values.
var<private> decay: f32;

fn modify() {
  beginGround();
  worldAxes = characterAxes();
  worldScale = max(abs(characterScale()), 1e-10);
  drift = offsetFromCharacter(loadState(0).xyz, loadState(1).xyz);
  let isReset = isFresh || settings.timeConstant == 0 || any(abs(drift) > vec3f(4 * settings.hipHeight * worldScale));
  decay = select(exp(-min(deltaTime() / max(settings.timeConstant, 1e-6), 30)), 0, isReset);
  drift = select(drift, vec3f(), isReset);
  storeState(0, vec4f(positionOf(stackTransform), 0));
  storeState(1, vec4f(stackRemainder, 0));

  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    footings[leg] = findFooting(leg);
  }
  let moved = moveBody();
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    placeFoot(loadLeg(leg), footings[leg], moved);
  }
}

fn previousState(index: u32) -> vec4f {
  return select(vec4f(), loadState(index), decay > 0);
}

// The height of the ground above the floor.
fn riseAt(xz: vec2f, leg: u32) -> f32 {
  let offset = transformVector(worldAxes, vec3f(xz.x, settings.floor, xz.y));
  return clamp((groundAt(offset.xz, leg) - offset.y) / worldScale, -1e12, 1e12);
}

// The gentler of the slopes a little way to either side, so that the edge of a step counts as level.
fn slopeAt(xz: vec2f, leg: u32) -> vec2f {
  let step = vec2f(0.04 * settings.hipHeight, 0);
  var rises: array<vec2f, 4>;
  for (var at = 0; at < 4; at++) {
    let steps = f32(at) - 1.5;
    rises[at] = vec2f(riseAt(xz + step * steps, leg), riseAt(xz + step.yx * steps, leg));
  }
  let behind = rises[1] - rises[0];
  let ahead = rises[3] - rises[2];
  let slope = clamp(clamp(ahead, min(behind, vec2f()), max(behind, vec2f())) / step.x, vec2f(-1e6), vec2f(1e6));
  return slope * fadeBeyond(length(slope), settings.maxSlope);
}

// 1 up to the limit, falling to 0 at 1.5 times the limit.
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
  let lift = transformProbes(leg, foot);
  // A planted foot has no slack.
  let slack = clamp(lift - 0.05 * settings.hipHeight, 0, settings.maxStep);

  let at = LEGS_AT + index * 2;
  let below = riseAt(ankle.xz, index);
  let slope = slopeAt(ankle.xz, index) * fadeBeyond(abs(below), settings.maxStep);
  let wanted = slope * settings.align * fadeBeyond(lift, 0.3 * settings.hipHeight);
  let tilt = mix(wanted, previousState(at + 1).xy, decay * saturate(slack / (0.05 * settings.hipHeight)));

  let found = soleRise(leg, index, ankle, tilt, below) + lift;
  let support = fadeBeyond(abs(found), settings.maxStep);
  var rise = clamp(found, -settings.maxStep, settings.maxStep) * support;

  // Only what the slope does not predict is smoothed, so there is no lag on a hill.
  let last = worldToModelVector(previousState(at).xyz + drift);
  let predicted = last.y + dot(slope, ankle.xz - last.xz);
  rise += clamp((predicted - rise) * decay * support, -slack, slack);
  storeState(at, vec4f(transformVector(worldAxes, vec3f(ankle.x, rise, ankle.z)), 0));
  storeState(at + 1, vec4f(tilt, 0, 0));

  let bones = vec2f(distance(hip, knee), distance(knee, ankle));
  let span = distance(hip, ankle);
  let folded = abs(bones.x - bones.y);
  let reach = vec2f(min(span, mix(folded, bones.x + bones.y, 0.3)), max(span, 0.995 * (bones.x + bones.y)));
  return Footing(hip, reach, ankle, rise, support, quatMultiply(tiltFor(tilt), rotationOf(foot)), slope, slack, folded);
}

// Puts the sole's points in working memory. Returns the height of the lowest above the floor.
fn transformProbes(leg: Leg, foot: Affine) -> f32 {
  var joint = leg.limb.tip;
  var matrix = foot;
  var lowest = 1e30;
  for (var index = leg.firstProbe; index < leg.endProbe; index++) {
    let probe = loadProbe(index);
    if (probe.joint != joint) {
      joint = probe.joint;
      matrix = affineMultiply(foot, matrixWithin(leg.limb.tip, joint));
    }
    let point = transformPoint(matrix, probe.offset);
    storeWork(index - leg.firstProbe, vec4f(point, 0));
    lowest = min(lowest, point.y);
  }
  return lowest - settings.floor;
}

// How far the tilted sole has to rise to rest on whichever of its points meets the ground first.
fn soleRise(leg: Leg, index: u32, ankle: vec3f, tilt: vec2f, below: f32) -> f32 {
  let rotation = tiltFor(tilt);
  var found = -1e12;
  // Two low points of the sole: one near the ankle, such as the ball of the foot, and one over the highest ground.
  // w is the height of the ground under the point, relative to the tilted plane.
  var low = vec4f();
  var high = vec4f();
  var scores = vec2f(-1e30);
  for (var probe = 0u; probe < leg.endProbe - leg.firstProbe; probe++) {
    let offset = loadWork(probe).xyz - ankle;
    let point = ankle + quatRotate(rotation, offset);
    let ground = walkableRiseAt(point.xz, index, below);
    found = max(found, ground - (point.y - settings.floor));
    let level = ground - dot(tilt, point.xz - ankle.xz);
    let score = vec2f(-0.25 * length(offset.xz), 8 * level) - offset.y;
    low = select(low, vec4f(point, level), score.x > scores.x);
    high = select(high, vec4f(point, level), score.y > scores.y);
    scores = max(scores, score);
  }
  // The edge of a step between the two points may touch the sole where there is no probe, so bisect for it.
  for (var bisection = 0; bisection < 5 && high.w - low.w > 0.02 * settings.hipHeight; bisection++) {
    let point = (low.xyz + high.xyz) / 2;
    let ground = walkableRiseAt(point.xz, index, below);
    found = max(found, ground - (point.y - settings.floor));
    let isHigh = ground - dot(tilt, point.xz - ankle.xz) > (low.w + high.w) / 2;
    low = vec4f(select(point, low.xyz, isHigh), low.w);
    high = vec4f(select(high.xyz, point, isHigh), high.w);
  }
  return found;
}

// A wall that the foot pokes into is not ground.
fn walkableRiseAt(xz: vec2f, leg: u32, fallback: f32) -> f32 {
  let rise = riseAt(xz, leg);
  return select(rise, fallback, rise > 1.5 * settings.maxStep);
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
  let last = previousState(BODY_AT);
  let tilt = mix(slopeThroughFeet(meanFoot, slope) * settings.bodyTilt, last.yz, decay);
  let rotation = tiltFor(tilt);

  var wanted = 1e30;
  var lowest = -1e30;
  var highest = 1e30;
  // Where a leg would fold flat, a lifted foot may be left short.
  var foldLimit = 1e30;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let footing = footings[leg];
    let hip = pivot + quatRotate(rotation, footing.hip - pivot);
    let line = footing.ankle + UP * footing.rise - hip;
    wanted = min(wanted, footing.rise - (hip.y - footing.hip.y));
    let lifts = line.y + sqrt(max(footing.reach * footing.reach - dot(line.xz, line.xz), vec2f()));
    lowest = max(lowest, min(lifts.x, footing.rise));
    highest = min(highest, lifts.y);
    foldLimit = min(foldLimit, lifts.y + 4 * footing.slack);
  }
  let previousPosition = worldToModelVector(drift);
  let predicted = last.x + (previousPosition.y - dot(slope, previousPosition.xz)) * support;
  let maxLift = 2 * settings.maxStep;
  let lift = clamp(max(min(mix(wanted, predicted, decay), highest), min(lowest, foldLimit)), -maxLift, maxLift);
  storeState(BODY_AT, vec4f(lift, tilt, 0));

  let moved = affineFromParts(pivot - quatRotate(rotation, pivot) + UP * lift, rotation, vec3f(1));
  let parent = parentMatrix(settings.pelvis);
  let translation = localTranslation(settings.pelvis);
  let position = transformPoint(parent, translation);
  let shift = untransformVector(parent, transformPoint(moved, position) - position);
  setLocalTranslation(settings.pelvis, translation + shift);
  turnJoint(settings.pelvis, parent, rotation);
  return moved;
}

// The plane that fits the feet best. Across feet that stand in a line, the ground's own slope decides.
fn slopeThroughFeet(meanFoot: vec2f, groundSlope: vec2f) -> vec2f {
  var spread = vec3f(0.01, 0, 0.01);
  var pull = 0.01 * groundSlope;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let offset = (footings[leg].ankle.xz - meanFoot) / settings.hipHeight;
    spread += offset.xxy * offset.xyy;
    pull += offset * (footings[leg].rise / settings.hipHeight);
  }
  let fitted = (spread.zx * pull - spread.y * pull.yx) / max(spread.x * spread.z - spread.y * spread.y, 1e-4);
  return fitted * min(1, settings.maxSlope / max(length(fitted), 1e-12));
}

fn placeFoot(leg: Leg, footing: Footing, moved: Affine) {
  let limb = leg.limb;
  var goal = footing.ankle + UP * footing.rise;
  // Nearer to the hip than the leg can fold, the foot slides out along the ground.
  let line = goal - transformPoint(moved, footing.hip);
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
  solveLimb(limb, parentMatrix(limb.root), goal, vec3f(), false, 0);
  let parent = parentMatrix(limb.tip);
  if (leg.isDetached) {
    let shift = untransformVector(parent, goal - transformPoint(parent, translation));
    setLocalTranslation(limb.tip, translation + shift);
  }
  setModelRotation(limb.tip, parent, footing.rotation);
}
