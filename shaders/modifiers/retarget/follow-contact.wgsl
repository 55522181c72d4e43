// The part of follow-pose.wgsl that keeps knees and feet out of the ground. It mirrors src/retarget/ground-contact.ts,
// which gives the reasons and the units.

const CONTACT_TOLERANCE = 0.005;
const KNEE_RADIUS = 0.04;
const KNEELING_HEIGHT = 0.25;
const KNEE_RELEASE = 3.0;
const MAX_SAG = 0.03;
const MIN_STEP = 0.07;
const TOE_GRAZE = 0.1;
const IGNORING_DEPTH = 0.15;
const FLESH = 0.4;

// Over the leader's ground, in its leg lengths.
fn leaderHeight(joint: LeaderJoint) -> f32 {
  return (dot(leaderPosition(joint), settings.leaderGround.up) - settings.leaderGround.level) / settings.leaderLegLength;
}

// How far under its floor our body may reach.
fn allowedDepth(uprightness: f32) -> f32 {
  let ground = settings.leaderGround;
  let flat = (vec2f(ground.ankle, ground.toe) - ground.level) / settings.leaderLegLength;
  var stepDown = 0.0;
  var deepest = 0.0;
  var buried = 0.0;
  for (var side = 0u; side < 2; side++) {
    let thigh = vec2f(leaderHeight(settings.leaderThighs[side * 2]), leaderHeight(settings.leaderThighs[side * 2 + 1]));
    let foot = vec2f(leaderHeight(settings.leaderFeet[side * 2]), leaderHeight(settings.leaderFeet[side * 2 + 1]));
    let rises = foot - flat;
    let lowest = min(thigh, foot);
    stepDown = max(stepDown, -max(rises.x, rises.y));
    deepest = max(deepest, -min(lowest.x, lowest.y));
    buried = max(buried, -min(lowest.x, min(thigh.y, foot.y + TOE_GRAZE)));
  }
  let stepped = stepDown * smoothstep(MAX_SAG, MIN_STEP, stepDown) * uprightness;
  let ignored = smoothstep(0, IGNORING_DEPTH, buried) * (deepest + FLESH);
  return max(max(stepped, ignored), select(deepest, 0.0, settings.hasMesh)) * settings.legLength;
}

// The rise of the body that brings both legs up to the floor less `allowed`. Negative if they are higher.
fn liftOutOfGround(allowed: f32, uprightness: f32) -> f32 {
  let up = settings.ground.up;
  let leaderKnees = vec2f(leaderHeight(settings.leaderThighs[1]), leaderHeight(settings.leaderThighs[3]));
  let kneeling = max(KNEELING_HEIGHT, (settings.leaderGround.ankle - settings.leaderGround.level) / settings.leaderLegLength);
  // By a hull's `knee`.
  let released = vec3f(0, KNEE_RELEASE * max(leaderKnees - kneeling, vec2f()) * uprightness * settings.legLength);
  var bottom = FULL_SIZE;
  for (var index = 0u; index < hullCount(); index++) {
    let hull = loadHull(index);
    let matrix = modelMatrix(hull.joint);
    let reach = soleDip(Sole(hull.first, hull.count, vec3f(), 0), upInAxesOf(matrix, up));
    bottom = min(bottom, dot(positionOf(matrix), up) - reach + released[hull.knee] + CONTACT_TOLERANCE * settings.legLength);
  }
  for (var side = 0u; side < 2; side++) {
    let radius = clamp(leaderKnees[side], 0, KNEE_RADIUS) * settings.legLength;
    bottom = min(bottom, dot(modelPosition(settings.knees[side]), up) - radius + released[side + 1]);
  }
  return settings.floor - allowed - bottom;
}
