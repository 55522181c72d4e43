// In: the state of the awake ragdolls, which is up to a step ahead. Out: their pose rows and reports, at the crowd's time.
// By awake row.
@group(0) @binding(0) var<storage, read_write> ragdollReports: array<RagdollReport>;

// A falling character's position moves from where it was to its footprint in this time.
const START_OFFSET_SECONDS = 0.25;
// In the character's sizes. The origin is moved to a ragdoll that has come farther, which keeps its numbers small.
const MAX_DISTANCE_FROM_ORIGIN = 4.0;

// From 0 to 1: how far back toward the step before the crowd's time lies.
var<private> lookBack: f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRagdoll(invocation.x)) {
    return;
  }
  _ = beginPoseRow(control.poseRow - 1);
  let status = loadHeader(HEADER_STATUS);
  let isAsleep = status.y != 0;
  lookBack = select(saturate(loadHeader(HEADER_REMAINDER).w / STEP_SECONDS), 0, isAsleep);

  // From the origin. The origin of a character that stays on its feet is its position.
  var position = vec3f();
  var velocity = vec3f();
  if (isDynamic(0)) {
    let footprint = findFootprint();
    let age = status.z - lookBack * STEP_SECONDS;
    let startShare = 1 - smoothstep(0, START_OFFSET_SECONDS, age);
    position = footprint.position + rootCenter() - loadBody(0, BODY_CENTER).xyz + loadHeader(HEADER_START_OFFSET).xyz * startShare;
    velocity = select(footprint.velocity, vec3f(), isAsleep);
  }
  for (var driven = 0u; driven < drivenJoints.count; driven++) {
    if (drivenJoints.items[driven].isBetween == 0) {
      storeEntry(driven, entryOf(drivenJoints.items[driven], position));
    }
  }

  let origin = loadHeader(HEADER_ORIGIN);
  let remainder = loadHeader(HEADER_REMAINDER);
  let offset = remainder.xyz + position;
  let rounded = origin.xyz + offset;
  let lost = offset - phalanxSubtractPositions(rounded, origin.xyz);
  let report = RagdollReport(rounded, select(STATUS_AWAKE, STATUS_ASLEEP, isAsleep), lost, control.serial, velocity);
  storeReport(report);
  ragdollReports[invocation.x] = report;

  if (length(position) > MAX_DISTANCE_FROM_ORIGIN * frame.size * abs(origin.w)) {
    storeHeader(HEADER_ORIGIN, vec4f(rounded, origin.w));
    storeHeader(HEADER_REMAINDER, vec4f(lost, remainder.w));
    keepBodiesInPlace(position);
  }
}

fn rootCenter() -> vec3f {
  return mix(loadBody(0, BODY_CENTER).xyz, loadHeader(HEADER_PREVIOUS_ROOT).xyz, lookBack);
}

fn betweenSteps(present: vec4f, previous: vec4f) -> vec4f {
  return quatNormalize(mix(present, select(previous, -previous, dot(present, previous) < 0), lookBack));
}

fn worldRotation(body: u32) -> vec4f {
  return betweenSteps(loadBody(body, BODY_ROTATION), loadBody(body, BODY_PREVIOUS_ROTATION));
}

// Against the parent body. Two bodies that were interpolated each by itself could bend a fast knee the wrong way.
fn jointRotation(body: u32) -> vec4f {
  let parent = ragdollModel.bodies[body].parent;
  // The parent of a limp limb has moved with the animation since the last step.
  if (!isDynamic(0) & isLimpBody(body) & !isLimpBody(parent)) {
    return quatMultiply(quatInverse(worldRotation(parent)), worldRotation(body));
  }
  return betweenSteps(rotationInParent(body, BODY_ROTATION), rotationInParent(body, BODY_PREVIOUS_ROTATION));
}

// From the body's pivot to its centre.
fn centerOffset(body: u32) -> vec3f {
  return ragdollModel.bodies[body].center * loadBody(body, BODY_CENTER).w;
}

// It follows the chain of bodies, so that the joints stay closed between two steps.
fn freeEntryOf(body: u32, characterPosition: vec3f) -> PoseEntry {
  var rotation = NO_ROTATION;
  var pivot = vec3f();
  for (var child = body; child != 0; child = ragdollModel.bodies[child].parent) {
    let local = jointRotation(child);
    rotation = quatMultiply(local, rotation);
    pivot = quatRotate(local, pivot) + centerOffset(ragdollModel.bodies[child].parent) + loadBody(child, BODY_ANCHOR).xyz;
  }
  let root = worldRotation(0);
  let offset = rootCenter() + quatRotate(root, pivot - centerOffset(0)) - characterPosition;
  let toModel = quatInverse(loadHeader(HEADER_CHARACTER_ROTATION));
  let position = quatRotate(toModel, offset) / loadHeader(HEADER_ORIGIN).w;
  return PoseEntry(quatMultiply(toModel, quatMultiply(root, rotation)), position, ENTRY_SPACE_MODEL);
}

// `characterPosition` counts from the origin.
fn entryOf(joint: DrivenJoint, characterPosition: vec3f) -> PoseEntry {
  if (joint.isFree != 0) {
    return freeEntryOf(joint.body, characterPosition);
  }
  let toParentJoint = quatInverse(loadBody(joint.body, BODY_PARENT_ROTATION));
  let local = quatMultiply(toParentJoint, jointRotation(joint.body));
  if (isDynamic(0) | isLimpBody(joint.body)) {
    return PoseEntry(local, vec3f(), ENTRY_SPACE_PARENT);
  }
  let animated = quatMultiply(toParentJoint, rotationInParent(joint.body, BODY_TARGET_ROTATION));
  return PoseEntry(quatMultiply(local, quatInverse(animated)), vec3f(), ENTRY_SPACE_OFFSET);
}
