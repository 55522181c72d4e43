// In: the palette records of a readback pose. Out: the targets of those characters' awake ragdolls, which are where the
// animation has each body and how fast it moves there. A velocity is the difference from the capture before.
//
//   CAPTURE_AHEAD   The pose is a moment ahead, and serves only to give the next capture its velocities.
//   CAPTURE_BEGIN   The ragdoll also begins at its targets.
//   CAPTURE_AIM     After a standing character has begun, since it may have done so from a pose that is not the animation's.
//   CAPTURE_FOLLOW  For a ragdoll that follows the animation, in each update.
struct Capture {
  mode: u32,
  // Seconds from the capture before to this one. Negative after CAPTURE_AHEAD.
  seconds: f32,
  // Seconds that the solver is about to take, and that have passed before this pose.
  lead: f32,
}

@group(0) @binding(0) var<uniform> capture: Capture;
// By palette slot.
@group(0) @binding(1) var<storage, read> capturedRows: array<u32>;

// A faster motion is taken for a jump, such as a teleport or the seam of a clip that does not loop, and gives no velocity.
// In the character's sizes per second, and in radians per second.
const MAX_JOINT_SPEED = 10.0;
const MAX_CHARACTER_SPEED = 100.0;
const MAX_ANGULAR_SPEED = 60.0;
// A joint that is scaled to nothing still needs a body.
const MIN_BODY_SIZE = 0.05;

// How the character has moved since the capture before, in world space.
struct CharacterMotion {
  travel: vec3f,
  turn: vec4f,
}

// The character's world transform, without its position.
var<private> characterRotation: vec4f;
var<private> characterScale: f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginVisible(invocation.x)) {
    return;
  }
  _ = beginRagdoll(capturedRows[paletteSlot]);
  _ = beginPoseRow(control.poseRow - 1);
  let isCarried = (capture.mode == CAPTURE_FOLLOW) & !isDynamic(0);
  if (isCarried) {
    enterOffsets();
  }
  let motion = captureTransform();
  for (var driven = 0u; driven < drivenJoints.count; driven++) {
    if (drivenJoints.items[driven].isBetween == 0) {
      captureTarget(driven, motion);
    }
  }
  if (capture.mode == CAPTURE_AHEAD) {
    return;
  }
  for (var driven = 0u; driven < drivenJoints.count; driven++) {
    captureJoint(driven);
  }
  if (capture.mode == CAPTURE_BEGIN) {
    beginAtTargets();
    return;
  }
  if (isCarried) {
    leaveOffsets(motion.turn);
  }
  let count = loadHeader(HEADER_TRAVEL).w + f32((capture.mode == CAPTURE_AIM) | (capture.seconds > 0));
  storeHeader(HEADER_TRAVEL, vec4f(motion.travel, count));
}

// Moves the origin to the character, unless that is in mid-fall.
fn captureTransform() -> CharacterMotion {
  let transform = recordMatrix(record);
  let remainder = recordRemainder(record);
  let side = handedness(transform);
  characterScale = side * max(length(transform[0].xyz), 1e-9);
  characterRotation = rotationOf(transform * side);
  if ((capture.mode == CAPTURE_FOLLOW) & isDynamic(0)) {
    return CharacterMotion(vec3f(), NO_ROTATION);
  }

  let turn = quatMultiply(characterRotation, quatInverse(loadHeader(HEADER_CHARACTER_ROTATION)));
  let last = loadHeader(HEADER_REMAINDER);
  let travel = phalanxSubtractPositions(positionOf(transform), loadHeader(HEADER_ORIGIN).xyz) + (remainder - last.xyz);
  storeHeader(HEADER_ORIGIN, vec4f(positionOf(transform), characterScale));
  storeHeader(HEADER_REMAINDER, vec4f(remainder, select(last.w, capture.lead, capture.mode == CAPTURE_BEGIN)));
  // A falling character's rotation is the CPU's choice, since this one may include a lean.
  storeHeader(HEADER_CHARACTER_ROTATION, select(characterRotation, poseVector(POSE_ROTATION), isDynamic(0)));
  return CharacterMotion(travel, turn);
}

fn unlessJump(change: vec3f, maxSpeed: f32) -> vec3f {
  return select(vec3f(), change, length(change) < maxSpeed * abs(capture.seconds));
}

fn worldRotationOf(matrix: Affine) -> vec4f {
  return quatMultiply(characterRotation, rotationOf(matrix));
}

// From the origin.
fn worldPivotOf(matrix: Affine, driven: u32) -> vec3f {
  return quatRotate(characterRotation, transformPoint(matrix, drivenJoints.items[driven].pivot) * characterScale);
}

fn captureTarget(driven: u32, motion: CharacterMotion) {
  let body = drivenJoints.items[driven].body;
  let matrix = restToPose(driven);
  let volume = abs(dot(matrix[0].xyz, cross(matrix[1].xyz, matrix[2].xyz)));
  let size = characterScale * max(pow(volume + TINY, 1.0 / 3), MIN_BODY_SIZE);
  let rotation = worldRotationOf(matrix);
  let center = worldPivotOf(matrix, driven) + quatRotate(rotation, ragdollModel.bodies[body].center * size);

  if (capture.seconds != 0) {
    captureVelocities(body, center, rotation, motion);
  } else if (capture.mode == CAPTURE_BEGIN) {
    storeBody(body, BODY_TARGET_VELOCITY, vec4f());
    storeBody(body, BODY_TARGET_ANGULAR_VELOCITY, vec4f());
  }
  storeBody(body, BODY_TARGET_CENTER, vec4f(center, size));
  storeBody(body, BODY_TARGET_ROTATION, rotation);
}

// Call before the body's target is replaced by this centre and rotation.
fn captureVelocities(body: u32, center: vec3f, rotation: vec4f, motion: CharacterMotion) {
  let size = frame.size * abs(characterScale);
  let moved = unlessJump(center - loadBody(body, BODY_TARGET_CENTER).xyz, MAX_JOINT_SPEED * size);
  let travel = unlessJump(motion.travel, MAX_CHARACTER_SPEED * size);
  let velocity = (travel + moved) / capture.seconds;
  let turn = quatMultiply(rotation, quatInverse(loadBody(body, BODY_TARGET_ROTATION)));
  let turned = normalizeOr(turn.xyz, vec3f()) * select(1.0, -1.0, turn.w < 0) * quatAngle(turn);
  let spin = unlessJump(turned, MAX_ANGULAR_SPEED) / capture.seconds;

  if (isDynamic(0)) {
    // The targets that a fall has begun with are the pose that was shown, from which the animation does not move.
    if ((capture.mode == CAPTURE_BEGIN) | (loadHeader(HEADER_TRAVEL).w > 0)) {
      storeBody(body, BODY_TARGET_VELOCITY, vec4f(velocity, 0));
      storeBody(body, BODY_TARGET_ANGULAR_VELOCITY, vec4f(spin, 0));
    }
  } else if (all(travel == motion.travel) & !isPlacedTurn(motion.turn) & !isJolt(body, velocity, size)) {
    approachVelocity(body, BODY_TARGET_VELOCITY, velocity, MAX_ACCELERATION * size);
    approachVelocity(body, BODY_TARGET_ANGULAR_VELOCITY, spin, MAX_ANGULAR_ACCELERATION);
  }
}

// How a joint sits on its parent. The bodies' targets must be captured first.
fn captureJoint(driven: u32) {
  let joint = drivenJoints.items[driven];
  let matrix = restToPose(driven);
  var parentRotation = characterRotation;
  if (joint.isFree == 0) {
    parentRotation = worldRotationOf(restToPose(joint.parent));
  }
  if (joint.isBetween != 0) {
    // A falling character holds these joints as they are. Any other leaves them to the animation.
    let rotation = quatMultiply(quatInverse(parentRotation), worldRotationOf(matrix));
    storeEntry(driven, PoseEntry(rotation, vec3f(), select(ENTRY_SPACE_NONE, ENTRY_SPACE_PARENT, isDynamic(0))));
  } else if (joint.body > 0) {
    let parent = ragdollModel.bodies[joint.body].parent;
    let toParent = quatInverse(loadBody(parent, BODY_TARGET_ROTATION));
    let anchor = quatRotate(toParent, worldPivotOf(matrix, driven) - loadBody(parent, BODY_TARGET_CENTER).xyz);
    storeBody(joint.body, BODY_ANCHOR, vec4f(anchor, 0));
    storeBody(joint.body, BODY_PARENT_ROTATION, quatMultiply(toParent, parentRotation));
  }
}

fn beginAtTargets() {
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    let rotation = loadBody(body, BODY_TARGET_ROTATION);
    storeBody(body, BODY_CENTER, loadBody(body, BODY_TARGET_CENTER));
    storeBody(body, BODY_ROTATION, rotation);
    storeBody(body, BODY_PREVIOUS_ROTATION, rotation);
    storeBody(body, BODY_VELOCITY, loadBody(body, BODY_TARGET_VELOCITY));
    storeBody(body, BODY_ANGULAR_VELOCITY, loadBody(body, BODY_TARGET_ANGULAR_VELOCITY));
  }
  storeBody(0, BODY_ANCHOR, vec4f());
  storeHeader(HEADER_PREVIOUS_ROOT, vec4f(loadBody(0, BODY_CENTER).xyz, 0));
  storeHeader(HEADER_STATUS, vec4f());
  storeHeader(HEADER_TRAVEL, vec4f());
  storeHeader(HEADER_START_OFFSET, vec4f(-findFootprint().position, 0));
}
