// The local pose of the live joints: those that some modifier names, with their ancestors.
// A model transform is stored only for a fork, which no modifier moves, so none can be out of date.

// An index among the live joints, parents first.
alias Joint = u32;
const NO_JOINT = 0xffffffffu;

// Per joint: its translation, with its even rest scale in w; its rotation; and with HAS_SCALES, its scale.
// The model transforms of the forks follow, in the same form. See LiveJoints in src/modifiers/stack/stack-data.ts.
@group(0) @binding(0) var<storage, read_write> stackPose: array<PoseVector>;
@group(0) @binding(1) var<uniform> stackScratch: StackScratch;

const STACK_JOINT_PARTS = select(2u, 3u, HAS_SCALES);

struct StackScratch {
  capacity: u32,
  vectorsPerSlot: u32,
  // 0 with HAS_SCALES.
  forkCount: u32,
}

// A vec4 of which three parts can be read or written alone.
struct PoseVector {
  xyz: vec3f,
  w: f32,
}

var<private> stackPoseStart: u32;

fn beginScratch() {
  stackPoseStart = stackSlotStart(paletteSlot, stackScratch.vectorsPerSlot);
}

fn loadPose(at: u32) -> vec4f {
  let stored = stackPose[at];
  return vec4f(stored.xyz, stored.w);
}

fn storePose(at: u32, value: vec4f) {
  stackPose[at] = PoseVector(value.xyz, value.w);
}

// src/modifiers/stack/stack-data.ts gives the layout of `stackData`.
fn liveJointCount() -> u32 {
  return stackData[0].y;
}

fn writtenCount() -> u32 {
  return stackData[0].w;
}

fn writtenJoint(index: u32) -> Joint {
  return stackData[stackData[0].z + index].x;
}

fn jointDataAt(joint: Joint) -> u32 {
  return stackData[0].x + joint * 3;
}

fn poseAddress(joint: Joint, part: u32) -> u32 {
  return stackPoseStart + (joint * STACK_JOINT_PARTS + part) * STACK_BLOCK_SLOTS;
}

fn parentOf(joint: Joint) -> Joint {
  return stackData[jointDataAt(joint)].w;
}

fn skeletonIndex(joint: Joint) -> u32 {
  return stackData[jointDataAt(joint) + 2].w & 0xffff;
}

// Its index among the forks plus 1, or 0.
fn stackForkOf(joint: Joint) -> u32 {
  return stackData[jointDataAt(joint) + 2].w >> 16;
}

fn restLocalTranslation(joint: Joint) -> vec3f { return bitcast<vec3f>(stackData[jointDataAt(joint)].xyz); }
fn restLocalRotation(joint: Joint) -> vec4f { return bitcast<vec4f>(stackData[jointDataAt(joint) + 1]); }
fn restLocalScale(joint: Joint) -> vec3f { return bitcast<vec3f>(stackData[jointDataAt(joint) + 2].xyz); }

fn localTranslation(joint: Joint) -> vec3f { return stackPose[poseAddress(joint, 0)].xyz; }
fn localRotation(joint: Joint) -> vec4f { return loadPose(poseAddress(joint, 1)); }

fn localScale(joint: Joint) -> vec3f {
  if (HAS_SCALES) {
    return stackPose[poseAddress(joint, 2)].xyz;
  }
  return vec3f(stackPose[poseAddress(joint, 0)].w);
}

fn setLocalTranslation(joint: Joint, value: vec3f) { stackPose[poseAddress(joint, 0)].xyz = value; }
fn setLocalRotation(joint: Joint, value: vec4f) { storePose(poseAddress(joint, 1), value); }

// A modifier that calls this gives its stack HAS_SCALES.
fn setLocalScale(joint: Joint, value: vec3f) {
  if (HAS_SCALES) {
    stackPose[poseAddress(joint, 2)].xyz = value;
  }
}

fn resetTranslationAndScale(joint: Joint) {
  let scale = restLocalScale(joint);
  storePose(poseAddress(joint, 0), vec4f(restLocalTranslation(joint), scale.x + (scale.y - scale.x + (scale.z - scale.x)) / 3));
  setLocalScale(joint, scale);
}

fn localMatrix(joint: Joint) -> Affine {
  return affineFromParts(localTranslation(joint), localRotation(joint), localScale(joint));
}

// From the joint's space to that of an ancestor, or of itself. It costs a step per joint between them.
fn matrixWithin(ancestor: Joint, joint: Joint) -> Affine {
  if (HAS_SCALES) {
    return stackMultiplyMatrices(ancestor, joint);
  }
  let parts = stackComposeParts(ancestor, joint, true);
  return affineFromParts(parts.translation, parts.rotation, vec3f(parts.scale));
}

struct StackParts {
  translation: vec3f,
  scale: f32,
  rotation: vec4f,
}

// Even scales cause no shear, so the product is again a translation, a rotation and a scale, at half the arithmetic.
// On the way to model space it ends at the first fork. `isStored` is false if `joint` is a fork that is yet to be stored.
fn stackComposeParts(ancestor: Joint, joint: Joint, isStored: bool) -> StackParts {
  var parts = StackParts(vec3f(), 1, NO_ROTATION);
  if (joint != ancestor && joint != NO_JOINT) {
    var step = joint;
    loop {
      let fork = stackForkOf(step);
      let isFork = (fork != 0) & (ancestor == NO_JOINT) & (isStored | (step != joint));
      let source = select(step, liveJointCount() + fork - 1, isFork);
      let placement = loadPose(poseAddress(source, 0));
      let turn = localRotation(source);
      parts.translation = placement.xyz + quatRotate(turn, parts.translation * placement.w);
      parts.rotation = quatMultiply(turn, parts.rotation);
      parts.scale *= placement.w;
      step = parentOf(step);
      if (isFork | (step == ancestor) | (step == NO_JOINT)) {
        break;
      }
    }
  }
  return parts;
}

fn stackMultiplyMatrices(ancestor: Joint, joint: Joint) -> Affine {
  var matrix = IDENTITY;
  if (joint != ancestor && joint != NO_JOINT) {
    var step = joint;
    loop {
      matrix = affineMultiply(localMatrix(step), matrix);
      step = parentOf(step);
      if (step == ancestor || step == NO_JOINT) {
        break;
      }
    }
  }
  return matrix;
}

// The identity for NO_JOINT.
fn modelMatrix(joint: Joint) -> Affine {
  return matrixWithin(NO_JOINT, joint);
}

fn parentMatrix(joint: Joint) -> Affine {
  return modelMatrix(parentOf(joint));
}

fn modelPosition(joint: Joint) -> vec3f {
  return positionOf(modelMatrix(joint));
}

// Rotates a joint about its own origin, by a rotation in its parent's space.
fn turnInParent(joint: Joint, turn: vec4f) {
  setLocalRotation(joint, quatNormalize(quatMultiply(turn, localRotation(joint))));
}

// The same for a rotation in model space. `parent` is parentMatrix(joint).
fn turnJoint(joint: Joint, parent: Affine, turn: vec4f) {
  turnInParent(joint, untransformTurn(parent, turn));
}

// Rotates a joint so that what lay along `start` lies along `end`, both in model space. Exact under any scale.
fn swingJoint(joint: Joint, parent: Affine, start: vec3f, end: vec3f) {
  turnInParent(joint, quatBetween(untransformVector(parent, start), untransformVector(parent, end)));
}

fn setModelRotation(joint: Joint, parent: Affine, rotation: vec4f) {
  let current = rotationOf(affineMultiply(parent, localMatrix(joint)));
  turnJoint(joint, parent, quatMultiply(rotation, quatInverse(current)));
}
