// The joints that a ragdoll poses, parents first. See src/ragdoll/driven-joints.ts and gpu/joint-data.ts.
//
// A joint's "rest-to-pose" matrix takes model space at rest to model space as posed. Its rotation is the identity in the
// rest pose, whatever the joint's own axes, and every rotation of a ragdoll is of that kind.
struct DrivenJoint {
  joint: u32,
  // Among the driven joints, or NOT_DRIVEN.
  parent: u32,
  body: u32,
  isBetween: u32,
  isFree: u32,
  // Its index in the modifier stack if it is posed there, and otherwise NOT_DRIVEN.
  liveJoint: u32,
  firstFollower: u32,
  followerEnd: u32,
  // Model space, at rest.
  pivot: vec3f,
  // The joint's model matrix, or its palette entry, times these gives its rest-to-pose matrix.
  inverseRest: Affine,
  restToEntry: Affine,
}

struct DrivenJoints {
  count: u32,
  // The first body's joint.
  root: u32,
  @align(16) items: array<DrivenJoint, DRIVEN_CAPACITY>,
}

const NOT_DRIVEN = 0xffffffffu;

@group(0) @binding(0) var<uniform> drivenJoints: DrivenJoints;
