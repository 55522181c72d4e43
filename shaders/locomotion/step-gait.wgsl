// In: a simulated character's motion over the ground. Out: its gait row, with the smoothed velocity, the phase and the rate.
// src/locomotion/gait-stepper.ts does the same on the CPU, and explains the constants.

// Model units per second. It keeps the squares of velocities finite at any scale.
const MAX_GROUND_SPEED = 1e9;

// What `beginSteering` has found: the character's nodes, and the table of the one that sets the pace.
var<private> playing: PlayingNodes;
var<private> pacingTable: vec4f;

fn beginSteering() -> Steering {
  playing = playingNodesOfRow();
  pacingTable = gaitTableAt(playing.table);
  let vector = gaitTables[u32(pacingTable.w)];
  return Steering(vector.xy, vector.z, vector.w, hipHeight());
}

// The share of the way that smoothing covers in this update.
fn gainOf(halfLife: f32) -> f32 {
  return 1 - exp2(-min(frame.dt / max(halfLife, 1e-9), 64));
}

// Smooths a row's velocity, turn and bank toward the true motion. `slowest` is of the gaits and of the turns,
// and `size` is the hip height.
fn smoothed(old: GaitRow, motion: GroundMotion, halfLife: f32, slowest: vec2f, size: f32) -> GaitRow {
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
  let gravity = f32(GRAVITY) * size;
  let trueBank = (motion.turn * speed + swing) / gravity;
  gait.bank += (trueBank - old.bank) * gainOf(BANK_HALF_LIFE);

  let lag = abs(motion.velocity - gait.velocity);
  if (lag.x + lag.y < SETTLED * size && abs(motion.turn - gait.turn) + abs(trueBank - gait.bank) < SETTLED) {
    gait.velocity = motion.velocity;
    gait.turn = motion.turn;
    gait.bank = motion.turn * length(motion.velocity) / gravity;
  }
  return gait;
}

// Strides per second. Two nodes' strides blend by their weights, and so do the inverses of their rates.
fn rateOf(gait: GaitRow) -> f32 {
  var table = pacingTable;
  var first = 0.0;
  var last: f32;
  // It runs again for a second node. As a loop, the kernel has only one copy of the solver.
  loop {
    solveGaits(table, gait);
    last = select(0, blend.pace / blend.moving, blend.pace > 0 && blend.moving > 0);
    if (first > 0 || last == 0 || (playing.modes & HAS_SECOND) == 0) {
      break;
    }
    first = last;
    table = gaitTableAt(secondTableOfRow());
  }
  if (first == 0) {
    return last;
  }
  let weights = nodeWeightsOfRow();
  return select((weights.x + weights.y) / (weights.x / first + weights.y / last), first, last == 0 || weights.y == 0);
}

// Smooths a row toward a motion, and sets its rate.
fn followed(old: GaitRow, motion: GroundMotion, size: f32) -> GaitRow {
  let settings = gaitTables[u32(pacingTable.w) + 1];
  let turnRadius = settings.y;
  var gait = smoothed(old, motion, settings.x, settings.zw, size);
  let effort = length(gait.velocity) + abs(gait.turn) * turnRadius;
  let trueEffort = length(motion.velocity) + abs(motion.turn) * turnRadius;
  gait.rate = 0;
  if ((playing.modes & PLAYS) != 0 && effort > 0) {
    let catchUp = min(trueEffort, effort * f32(MAX_CATCH_UP)) / effort;
    gait.rate = min(rateOf(gait) * catchUp, f32(MAX_RATE));
  }
  return gait;
}

fn isAtRest(gait: GaitRow) -> bool {
  return all(vec3f(gait.velocity, gait.turn) == vec3f());
}

fn stepGait(motion: GroundMotion, steering: Steering) {
  let old = gaitRows[row];
  var gait = old;
  gait.rate = 0;
  if ((playing.modes & IS_PAUSED) == 0) {
    var velocity = clamp(motion.velocity, vec2f(-MAX_GROUND_SPEED), vec2f(MAX_GROUND_SPEED));
    let isOneWay = pacingTable.y == 1;
    velocity = select(velocity, steering.forward * length(velocity), isOneWay);
    gait = followed(old, GroundMotion(velocity, motion.turn), steering.hipHeight);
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
