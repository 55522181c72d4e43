// In: the pose rows, and the palette as the animation has filled it. Out: the ragdolls' palette records.
// Each driven joint is moved rigidly in model space, with the entries that follow it. So this needs no local transforms,
// and bones keep the lengths and scales that the animation gives them.
@group(0) @binding(0) var<storage, read> followers: array<u32>;

// From model space as animated to model space as corrected.
struct RigidMotion {
  rotation: vec4f,
  translation: vec3f,
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginOverlay(invocation.x)) {
    correctJoints();
  }
}

fn correctJoints() {
  var motions: array<RigidMotion, DRIVEN_CAPACITY>;
  // Of the corrected rest-to-pose matrices.
  var rotations: array<vec4f, DRIVEN_CAPACITY>;
  for (var driven = 0u; driven < drivenJoints.count; driven++) {
    let joint = drivenJoints.items[driven];
    var motion = RigidMotion(NO_ROTATION, vec3f());
    var parentRotation = NO_ROTATION;
    if (joint.parent != NOT_DRIVEN) {
      motion = motions[joint.parent];
      parentRotation = rotations[joint.parent];
    }
    let matrix = restToPose(driven);
    let animatedRotation = rotationOf(matrix);
    if (joint.liveJoint == NOT_DRIVEN) {
      let animatedPosition = transformPoint(matrix, joint.pivot);
      let position = quatRotate(motion.rotation, animatedPosition) + motion.translation;
      let correction = correctionOf(driven, quatMultiply(motion.rotation, animatedRotation), position, parentRotation);
      motion.rotation = quatNormalize(quatMultiply(correction.turn, motion.rotation));
      motion.translation = position + correction.shift - quatRotate(motion.rotation, animatedPosition);
    }
    motions[driven] = motion;
    rotations[driven] = quatMultiply(motion.rotation, animatedRotation);
    moveFollowers(joint, affineFromParts(motion.translation, motion.rotation, vec3f(1)));
  }
}

fn moveFollowers(joint: DrivenJoint, motion: Affine) {
  for (var index = joint.firstFollower; index < joint.followerEnd; index++) {
    let at = entryAddress(followers[index]);
    storeAffine(at, affineMultiply(motion, loadAffine(at)));
  }
}
