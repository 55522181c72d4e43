// The local pose of the live joints: those that some modifier names, with their ancestors.
// Model matrices are never stored, so none can be out of date.

// An index among the live joints, parents first.
alias Joint = u32;
const NO_JOINT = 0xffffffffu;

// Three vec4s per joint. Palette slots are interleaved in blocks, so that neighbouring invocations touch neighbouring
// addresses, and one character's joints still lie close together.
@group(0) @binding(0) var<storage, read_write> stackPose: array<PoseVector>;
@group(0) @binding(1) var<uniform> stackScratch: StackScratch;

struct StackScratch {
  capacity: u32,
  vectorsPerSlot: u32,
}

// A vec4 of which three parts can be read or written alone.
struct PoseVector {
  xyz: vec3f,
  w: f32,
}

// One vec4 from each slot of a block makes a cache line of 128 bytes.
const SLOTS_PER_BLOCK = 8u;

var<private> stackPoseStart: u32;
// The last block may be narrower.
var<private> stackBlockWidth: u32;

fn beginScratch() {
  let first = paletteSlot & ~(SLOTS_PER_BLOCK - 1);
  stackPoseStart = first * stackScratch.vectorsPerSlot + paletteSlot - first;
  stackBlockWidth = min(stackScratch.capacity - first, SLOTS_PER_BLOCK);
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
  let entry = stackData[stackData[0].z + index];
  return entry.x;
}

fn jointData(joint: Joint, part: u32) -> vec4u {
  return stackData[stackData[0].x + joint * 3 + part];
}

fn poseAddress(joint: Joint, part: u32) -> u32 {
  return stackPoseStart + (joint * 3 + part) * stackBlockWidth;
}

fn parentOf(joint: Joint) -> Joint {
  return jointData(joint, 0).w;
}

fn skeletonIndex(joint: Joint) -> u32 {
  return jointData(joint, 2).w;
}

fn restLocalTranslation(joint: Joint) -> vec3f { return bitcast<vec3f>(jointData(joint, 0).xyz); }
fn restLocalRotation(joint: Joint) -> vec4f { return bitcast<vec4f>(jointData(joint, 1)); }
fn restLocalScale(joint: Joint) -> vec3f { return bitcast<vec3f>(jointData(joint, 2).xyz); }

fn localTranslation(joint: Joint) -> vec3f { return stackPose[poseAddress(joint, 0)].xyz; }
fn localRotation(joint: Joint) -> vec4f { return loadPose(poseAddress(joint, 1)); }
fn localScale(joint: Joint) -> vec3f { return stackPose[poseAddress(joint, 2)].xyz; }

fn setLocalTranslation(joint: Joint, value: vec3f) { stackPose[poseAddress(joint, 0)].xyz = value; }
fn setLocalRotation(joint: Joint, value: vec4f) { storePose(poseAddress(joint, 1), value); }
fn setLocalScale(joint: Joint, value: vec3f) { stackPose[poseAddress(joint, 2)].xyz = value; }

fn resetTranslationAndScale(joint: Joint) {
  setLocalTranslation(joint, restLocalTranslation(joint));
  setLocalScale(joint, restLocalScale(joint));
}

fn localMatrix(joint: Joint) -> Affine {
  return affineFromParts(localTranslation(joint), localRotation(joint), localScale(joint));
}

// From the joint's space to that of an ancestor, or of itself. It costs a step per joint between them.
fn matrixWithin(ancestor: Joint, joint: Joint) -> Affine {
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
