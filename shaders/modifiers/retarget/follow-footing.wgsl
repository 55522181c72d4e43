// The part of follow-pose.wgsl that puts the feet on the ground. It mirrors footing.ts and sole.ts in src/retarget,
// which give the reasons and the units.

const SPARE_DIP = 0.02;
const MIN_DIP = 0.005;
const RELEASE = 3.0;
const LEVELLING_STEPS = 4;

// Vectors hold left, then right. `wanted` and `bearingDip` are in our units; `feet` and `hips` are heights in leg lengths.
struct LeaderFooting { wanted: vec2f, bearingDip: vec2f, feet: f32, hips: f32, uprightness: f32 }

// `up` is in the axes of the sole's joint.
fn soleDip(sole: Sole, up: vec3f) -> f32 {
  var lowest = FULL_SIZE;
  for (var index = 0u; index < sole.count; index++) {
    lowest = min(lowest, dot(loadSolePoint(sole.first + index).offset, up));
  }
  return -lowest - sole.depth;
}

fn levelledDip(sole: Sole, up: vec3f, most: f32, weight: f32) -> f32 {
  let dip = soleDip(sole, up);
  return mix(dip, min(dip, most), weight * smoothstep(-0.98, -0.7, dot(up, sole.up)));
}

fn upInAxesOf(matrix: Affine, up: vec3f) -> vec3f {
  return quatRotate(quatInverse(rotationOf(matrix)), up);
}

// The rise of the leader's ankle, and the clearance of its foot.
fn leaderFoot(ankle: LeaderJoint, toe: LeaderJoint, sole: Sole) -> vec2f {
  let ground = settings.leaderGround;
  let rise = dot(leaderPosition(ankle), ground.up) - ground.ankle;
  if (sole.count == 0) {
    return vec2f(rise, min(rise, dot(leaderPosition(toe), ground.up) - ground.toe));
  }
  return vec2f(rise, max(rise - soleDip(sole, upInAxesOf(leaderEntry(ankle.entry), ground.up)), min(rise, 0)));
}

fn leaderFooting() -> LeaderFooting {
  var sides: array<vec2f, 2>;
  for (var side = 0u; side < 2; side++) {
    sides[side] = leaderFoot(settings.leaderFeet[side * 2], settings.leaderFeet[side * 2 + 1], settings.leaderSoles[side]);
  }
  let rises = vec2f(sides[0].x, sides[1].x);
  let clearances = vec2f(sides[0].y, sides[1].y);
  let scales = settings.clearanceScales;
  let sunk = clamp(clearances, vec2f(-settings.leaderFootHeight), vec2f());
  let wanted = (clearances - sunk) * scales.x + sunk * scales.y;
  let bearingDip = (max(rises - clearances, vec2f()) / settings.leaderLegLength + SPARE_DIP) * settings.legLength;
  let feet = min(clearances.x, clearances.y) / settings.leaderLegLength;
  let hips = (dot(leaderAnchor(settings.bodyMapping), settings.leaderGround.up) - settings.leaderGround.ankle) / settings.leaderLegLength;
  return LeaderFooting(wanted, bearingDip, feet, hips, smoothstep(0.1, 0.45, hips - feet));
}

// The rise of the body that gives our lower foot the clearance of the leader's.
fn liftOntoFeet(leader: LeaderFooting) -> f32 {
  let ground = settings.ground;
  let lowest = min(leader.wanted.x, leader.wanted.y);
  var planted = FULL_SIZE;
  var flat = -FULL_SIZE;
  for (var side = 0u; side < 2; side++) {
    let ankle = modelMatrix(settings.feet[side * 2]);
    let lift = lowest - dot(positionOf(ankle), ground.up) + ground.ankle;
    if (settings.isStiff) {
      let dip = levelledDip(settings.soles[side], upInAxesOf(ankle, ground.up), leader.bearingDip[side], 1);
      planted = min(planted, lift + dip + RELEASE * (leader.wanted[side] - lowest));
      flat = max(flat, lift + min(dip, 0));
    } else {
      flat = max(flat, max(lift, lowest - dot(modelPosition(settings.feet[side * 2 + 1]), ground.up) + ground.toe));
      planted = flat;
    }
  }
  return max(planted, flat);
}

// The rise that makes up for other proportions of thigh, shin and foot. It fades out in the air and lying down.
fn liftOntoGround(leader: LeaderFooting, shift: vec3f) -> f32 {
  let standing = (1 - smoothstep(0.1, 0.5, leader.feet)) * leader.uprightness;
  let onFeet = liftOntoFeet(leader) - dot(shift, settings.ground.up);
  return mix((1 - smoothstep(0.1, 0.45, leader.hips)) * settings.lyingLift, onFeet, standing);
}

// Turns a sole that dips by more than `most` towards flat. `matrix` is its joint's, and `parent` that joint's parent's.
fn limitDip(sole: Sole, joint: Joint, parent: Affine, matrix: Affine, most: f32, weight: f32) {
  let up = upInAxesOf(matrix, settings.ground.up);
  var dip = soleDip(sole, up);
  if (dip <= most) {
    return;
  }
  let limit = levelledDip(sole, up, most, weight);
  let across = perpendicular(sole.up, up);
  let tilt = angleOf(dot(up, across), dot(up, sole.up));
  var angle = tilt;
  for (var step = 0; step < LEVELLING_STEPS && dip > limit; step++) {
    angle *= limit / dip;
    let turn = sineCosine(angle);
    dip = soleDip(sole, across * turn.x + sole.up * turn.y);
  }
  turnJoint(joint, parent, quatFromAxisAngle(quatRotate(rotationOf(matrix), cross(sole.up, across)), tilt - angle));
}

// For a sole that reaches too low, once the body is in its place.
fn levelSole(leader: LeaderFooting, joint: Joint, side: u32) {
  let ground = settings.ground;
  let parent = parentMatrix(joint);
  let matrix = affineMultiply(parent, localMatrix(joint));
  let rise = dot(positionOf(matrix), ground.up) - select(ground.toe, ground.ankle, settings.isStiff);
  let room = rise - min(min(leader.wanted.x, leader.wanted.y), 0);
  let lifted = select(0.0, max(leader.wanted[side], 0), settings.isStiff);
  let most = max(room - min(lifted, room) / 2, MIN_DIP * settings.legLength);
  limitDip(settings.soles[side], joint, parent, matrix, most, leader.uprightness);
}

// The same for a heel, which may reach `allowed` under the ground.
fn levelHeel(leader: LeaderFooting, joint: Joint, side: u32, allowed: f32) {
  let parent = parentMatrix(joint);
  let matrix = affineMultiply(parent, localMatrix(joint));
  let rise = dot(positionOf(matrix), settings.ground.up) - settings.ground.ankle;
  limitDip(settings.heels[side], joint, parent, matrix, max(rise + allowed, 0) + MIN_DIP * settings.legLength, leader.uprightness);
}
