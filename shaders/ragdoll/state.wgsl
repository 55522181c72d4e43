// The state of the awake ragdolls, for kernels with an invocation for each. src/ragdoll/layout.ts has the constants.
//
// Positions count from the ragdoll's origin, along the world's axes and in its units. A body's rotation takes its shape
// from the rest pose in model space to the world, so it does not depend on the axes of the skeleton's joints.
//
//   HEADER_ORIGIN          xyz: the origin, in world space. w: the character's scale.
//   HEADER_REMAINDER       xyz: the finer part of the origin. w: seconds by which the state is ahead of the crowd's time.
//   HEADER_PREVIOUS_ROOT   xyz: the first body's centre before the last step.
//   HEADER_STATUS          x: seconds for which it has lain still. y: 1 once it is asleep. z: seconds since it began.
//   HEADER_CHARACTER_ROTATION  From the character's model space to the world.
//   HEADER_START_OFFSET    xyz: where the character's position was at the start, from `footprint`.
//   HEADER_TRAVEL          xyz: how far a standing character has moved in this update. w: captures of the animation so far.
//
//   BODY_CENTER            xyz: the centre of mass. w: what the body's rest shape is scaled by, negative if mirrored.
//   BODY_ROTATION, BODY_VELOCITY, BODY_ANGULAR_VELOCITY
//   BODY_ANCHOR            xyz: the pivot, from the parent body's centre, before that body's rotation. w: 1 if limp.
//   BODY_PREVIOUS_ROTATION Before the last step.
//   BODY_PARENT_ROTATION   Of the joint's parent in the skeleton, against the parent body.
//   BODY_TARGET_*          Where the animation has the body at the crowd's time, and how fast it moves there.
//
// The w of HEADER_STATUS and of both velocities are the solver's own. A ragdoll begins with every other w at 0.
// See standing.wgsl for the velocities of a character whose first body is not simulated.

// Written by the CPU.
struct RagdollControl {
  // Its row among the ragdolls' poses, plus 1. 0 for a free row.
  poseRow: u32,
  // Changes with each command, so that the CPU can tell a late report from a current one.
  serial: u32,
  // A bit for each body that is simulated. The others follow the animation.
  dynamicBodies: u32,
  // From 0, limp, to 1: how firmly the joints of the simulated bodies are driven toward the animation.
  strength: f32,
  // Only while the first body is not simulated: the simulated bodies that are limp. The others flinch, until a stamp.
  limpBodies: u32,
  flinchEnd: u32,
}

@group(0) @binding(0) var<storage, read> ragdollControls: array<RagdollControl>;
// Interleaved in blocks, so that neighbouring invocations touch neighbouring addresses.
@group(0) @binding(1) var<storage, read_write> ragdollStates: array<vec4f>;

var<private> control: RagdollControl;
var<private> stateStart: u32;

// Call first. False if the row holds no ragdoll.
fn beginRagdoll(awakeRow: u32) -> bool {
  if (awakeRow >= arrayLength(&ragdollControls)) {
    return false;
  }
  control = ragdollControls[awakeRow];
  let first = awakeRow & ~(RAGDOLLS_PER_BLOCK - 1);
  stateStart = first * (HEADER_VECTORS + ragdollModel.bodyCount * BODY_VECTORS) + awakeRow - first;
  return control.poseRow != 0;
}

fn isDynamic(body: u32) -> bool {
  return ((control.dynamicBodies >> body) & 1) != 0;
}

fn isLimpBody(body: u32) -> bool {
  return ((control.limpBodies >> body) & 1) != 0;
}

fn loadHeader(part: u32) -> vec4f {
  return ragdollStates[stateStart + part * RAGDOLLS_PER_BLOCK];
}

fn storeHeader(part: u32, value: vec4f) {
  ragdollStates[stateStart + part * RAGDOLLS_PER_BLOCK] = value;
}

fn loadBody(body: u32, part: u32) -> vec4f {
  return loadHeader(HEADER_VECTORS + body * BODY_VECTORS + part);
}

fn storeBody(body: u32, part: u32, value: vec4f) {
  storeHeader(HEADER_VECTORS + body * BODY_VECTORS + part, value);
}

// A body's rotation against its parent's. `part` is one of its rotations.
fn rotationInParent(body: u32, part: u32) -> vec4f {
  return quatMultiply(quatInverse(loadBody(ragdollModel.bodies[body].parent, part)), loadBody(body, part));
}
