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
  firstProbe: u32,
  endProbe: u32,
}

// A point of a sole, in the space of the ankle or of a joint that hangs on it.
struct Probe {
  offset: vec3f,
  joint: Joint,
}

struct Footing {
  hip: vec3f,
  // The least and the most that the ankle may be from the hip.
  reach: vec2f,
  ankle: vec3f,
  // How far the ankle has to move up.
  rise: f32,
  // 1 on ground within a step, down to 0 where there is none.
  support: f32,
  rotation: vec4f,
  slope: vec2f,
  slack: f32,
  // From the hip to the ankle with the knee shut.
  folded: f32,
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

// The gentler of the slopes a little way to either side, so that the edge of a step counts as level.
fn slopeAt(place: vec2f, leg: u32) -> vec2f {
  let step = vec2f(0.04 * settings.stance, 0);
  var rises: array<vec2f, 4>;
  for (var at = 0; at < 4; at++) {
    let steps = f32(at) - 1.5;
    rises[at] = vec2f(riseAt(place + step * steps, leg), riseAt(place + step.yx * steps, leg));
  }
  let behind = rises[1] - rises[0];
  let ahead = rises[3] - rises[2];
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
  let lift = placeProbes(leg, foot);
  // How far the foot may stray from its true height: not at all while it is planted.
  let slack = clamp(lift - 0.05 * settings.stance, 0, settings.maxStep);

  let at = LEGS_AT + index * 2;
  let below = riseAt(ankle.xz, index);
  let slope = slopeAt(ankle.xz, index) * fadeBeyond(abs(below), settings.maxStep);
  let wanted = slope * settings.align * fadeBeyond(lift, 0.3 * settings.stance);
  let tilt = mix(wanted, remembered(at + 1).xy, memory * saturate(slack / (0.05 * settings.stance)));

  let found = restSole(leg, index, ankle, tilt, below) + lift;
  let support = fadeBeyond(abs(found), settings.maxStep);
  var rise = clamp(found, -settings.maxStep, settings.maxStep) * support;

  // Only what the slope does not foretell is smoothed, so there is no lag on a hill.
  let last = worldToModelVector(remembered(at).xyz + drift);
  let foretold = last.y + dot(slope, ankle.xz - last.xz);
  rise += clamp((foretold - rise) * memory * support, -slack, slack);
  storeState(at, vec4f(transformVector(worldAxes, vec3f(ankle.x, rise, ankle.z)), 0));
  storeState(at + 1, vec4f(tilt, 0, 0));

  let bones = vec2f(distance(hip, knee), distance(knee, ankle));
  let span = distance(hip, ankle);
  let folded = abs(bones.x - bones.y);
  let reach = vec2f(min(span, mix(folded, bones.x + bones.y, 0.3)), max(span, 0.995 * (bones.x + bones.y)));
  return Footing(hip, reach, ankle, rise, support, quatMultiply(tiltFor(tilt), rotationOf(foot)), slope, slack, folded);
}

// Puts the sole's points in working memory. Returns the height of the lowest above the floor.
fn placeProbes(leg: Leg, foot: Affine) -> f32 {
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
fn restSole(leg: Leg, index: u32, ankle: vec3f, tilt: vec2f, below: f32) -> f32 {
  let turn = tiltFor(tilt);
  var found = -1e12;
  // A low point of the sole, the ball rather than the tip, and a low one over the highest ground. Each has the height
  // of its ground, measured across the tilt.
  var low = vec4f();
  var high = vec4f();
  var scores = vec2f(-1e30);
  for (var probe = 0u; probe < leg.endProbe - leg.firstProbe; probe++) {
    let offset = loadWork(probe).xyz - ankle;
    let point = ankle + quatRotate(turn, offset);
    let ground = treadAt(point.xz, index, below);
    found = max(found, ground - (point.y - settings.floor));
    let level = ground - dot(tilt, point.xz - ankle.xz);
    let score = vec2f(-0.25 * length(offset.xz), 8 * level) - offset.y;
    low = select(low, vec4f(point, level), score.x > scores.x);
    high = select(high, vec4f(point, level), score.y > scores.y);
    scores = max(scores, score);
  }
  // With an edge between those two, the sole may meet it where there is no probe.
  for (var round = 0; round < 5 && high.w - low.w > 0.02 * settings.stance; round++) {
    let point = (low.xyz + high.xyz) / 2;
    let ground = treadAt(point.xz, index, below);
    found = max(found, ground - (point.y - settings.floor));
    let isHigh = ground - dot(tilt, point.xz - ankle.xz) > (low.w + high.w) / 2;
    low = vec4f(select(point, low.xyz, isHigh), low.w);
    high = vec4f(select(high.xyz, point, isHigh), high.w);
  }
  return found;
}

// A wall that the foot pokes into is not ground.
fn treadAt(place: vec2f, leg: u32, instead: f32) -> f32 {
  let rise = riseAt(place, leg);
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
  var lowest = -1e30;
  var highest = 1e30;
  // Where a leg would fold flat, a lifted foot may be left short.
  var utmost = 1e30;
  for (var leg = 0u; leg < LEG_COUNT; leg++) {
    let footing = footings[leg];
    let hip = pivot + quatRotate(turn, footing.hip - pivot);
    let line = footing.ankle + UP * footing.rise - hip;
    wanted = min(wanted, footing.rise - (hip.y - footing.hip.y));
    let lifts = line.y + sqrt(max(footing.reach * footing.reach - dot(line.xz, line.xz), vec2f()));
    lowest = max(lowest, min(lifts.x, footing.rise));
    highest = min(highest, lifts.y);
    utmost = min(utmost, lifts.y + 4 * footing.slack);
  }
  let wasAt = worldToModelVector(drift);
  let foretold = last.x + (wasAt.y - dot(slope, wasAt.xz)) * support;
  let most = 2 * settings.maxStep;
  let lift = clamp(max(min(mix(wanted, foretold, memory), highest), min(lowest, utmost)), -most, most);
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
  var goal = footing.ankle + UP * footing.rise;
  // Nearer to the hip than the leg can fold, the foot slides out along the ground.
  let line = goal - transformPoint(moved, footing.hip);
  let outward = normalizeOr(vec3f(line.x, dot(footing.slope, line.xz), line.z), vec3f());
  let along = dot(line, outward);
  let shortfall = footing.folded * footing.folded - dot(line, line);
  goal += outward * select(0, sqrt(along * along + max(shortfall, 0)) - along, shortfall > 0);
  let translation = localTranslation(limb.tip);
  if (leg.isDetached) {
    // The solver takes a tip's model position for its offset from the knee, when the one does not hang on the other.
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
