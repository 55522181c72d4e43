// In: a simulated character's motion over the ground. Out: its gait row, with the smoothed velocity, the phase and the rate.
// src/locomotion/gait-stepper.ts does the same on the CPU, and explains the constants.

// Model units per second. It keeps the squares of velocities finite at any scale.
const MAX_GROUND_SPEED = 1e9;

// The first vector of the settings of the node that sets the pace.
fn settingsAt(playing: PlayingNodes) -> u32 {
  return u32(gaitTableAt(playing.table).w);
}

fn steeringOfRow() -> Steering {
  let vector = gaitTables[settingsAt(playingNodesOfRow())];
  return Steering(vector.xy, vector.z, vector.w, hipHeight());
}

// The share of the way that smoothing covers in this update.
fn gainOf(halfLife: f32) -> f32 {
  return 1 - exp2(-min(frame.dt / max(halfLife, 1e-9), 64));
}

// Smooths a row's velocity, turn and bank toward the true motion. `slowest` is of the gaits and of the turns.
fn smoothed(old: GaitRow, motion: GroundMotion, halfLife: f32, slowest: vec2f) -> GaitRow {
  var gait = old;
  // Each pair is for the velocity and the turn. A sudden change gets a lower gain, as in `limitedGain`.
  let gain = gainOf(halfLife);
  let left = vec2f(distance(motion.velocity, old.velocity), abs(motion.turn - old.turn)) * (1 - gain);
  let limits = max(vec2f(length(old.velocity), abs(old.turn)), slowest * START_SHARE);
  let gains = gain * limits / max(left, limits);
  gait.velocity += (motion.velocity - old.velocity) * gains.x;
  gait.turn += (motion.turn - old.turn) * gains.y;

  // The path curves both as the body turns and as the velocity swings round the body.
  let speed = length(gait.velocity);
  var swing = 0.0;
  if (speed > 0) {
    swing = sineBetween(old.velocity / speed, gait.velocity) / frame.dt;
  }
  let gravity = f32(GRAVITY) * hipHeight();
  let trueBank = (motion.turn * speed + swing) / gravity;
  gait.bank += (trueBank - old.bank) * gainOf(BANK_HALF_LIFE);

  let lag = abs(motion.velocity - gait.velocity);
  if (lag.x + lag.y < SETTLED * hipHeight() && abs(motion.turn - gait.turn) + abs(trueBank - gait.bank) < SETTLED) {
    gait.velocity = motion.velocity;
    gait.turn = motion.turn;
    gait.bank = motion.turn * length(motion.velocity) / gravity;
  }
  return gait;
}

// Strides per second, if one node played alone.
fn rateOf(table: u32, gait: GaitRow) -> f32 {
  solveGaits(gaitTableAt(table), gait);
  if (blend.pace > 0 && blend.moving > 0) {
    return blend.pace / blend.moving;
  }
  return 0;
}

// Two nodes' strides blend by their weights, and so do the inverses of their rates.
fn mixedRate(playing: PlayingNodes, gait: GaitRow) -> f32 {
  let first = rateOf(playing.table, gait);
  if (first == 0 || (playing.modes & HAS_SECOND) == 0) {
    return first;
  }
  let node = secondNodeOfRow();
  let second = rateOf(node.table, gait);
  let weights = node.weights;
  if (second == 0 || weights.y == 0) {
    return first;
  }
  return (weights.x + weights.y) / (weights.x / first + weights.y / second);
}

// Smooths a row toward a motion, and sets its rate.
fn followed(old: GaitRow, motion: GroundMotion, playing: PlayingNodes) -> GaitRow {
  let settings = gaitTables[settingsAt(playing) + 1];
  let turnRadius = settings.y;
  var gait = smoothed(old, motion, settings.x, settings.zw);
  let effort = length(gait.velocity) + abs(gait.turn) * turnRadius;
  let trueEffort = length(motion.velocity) + abs(motion.turn) * turnRadius;
  gait.rate = 0;
  if ((playing.modes & PLAYS) != 0 && effort > 0) {
    let catchUp = min(trueEffort, effort * f32(MAX_CATCH_UP)) / effort;
    gait.rate = min(mixedRate(playing, gait) * catchUp, f32(MAX_RATE));
  }
  return gait;
}

fn isAtRest(gait: GaitRow) -> bool {
  return all(vec3f(gait.velocity, gait.turn) == vec3f());
}

fn stepGait(motion: GroundMotion) {
  let playing = playingNodesOfRow();
  let old = gaitRows[row];
  var gait = old;
  gait.rate = 0;
  if ((playing.modes & IS_PAUSED) == 0) {
    var velocity = clamp(motion.velocity, vec2f(-MAX_GROUND_SPEED), vec2f(MAX_GROUND_SPEED));
    let isOneWay = gaitTableAt(playing.table).y == 1;
    velocity = select(velocity, steeringOfRow().forward * length(velocity), isOneWay);
    gait = followed(old, GroundMotion(velocity, motion.turn), playing);
  }
  let phase = old.phase + dot(vec2f(old.rate, gait.rate), splitSecondsSince(old.stamp));
  let clipSet = old.strides & ~STRIDE_MASK;
  gait.phase = fract(phase);
  gait.strides = clipSet | (((old.strides & STRIDE_MASK) + u32(phase)) % STRIDE_PERIOD);
  if (isAtRest(gait)) {
    gait.phase = playing.startPhase;
    gait.strides = clipSet;
  }
  gait.stamp = frame.now;
  gaitRows[row] = gait;
}
