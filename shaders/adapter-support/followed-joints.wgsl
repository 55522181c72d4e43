// In: a page's draw lists, and the joints that objects follow. Out: the matrix of each such joint whose character is
// in a list. A character that several views see is visited once for each, and gets the same matrix each time.

struct FollowedJoint {
  // `bind` and `index` are from `drawing.joint`.
  bind: mat4x4f,
  // A point near the joint, in the crowd's space.
  origin: vec3f,
  index: u32,
  // The character's slot.
  slot: u32,
}

// Sorted by slot.
@group(0) @binding(3) var<storage, read> followed: array<FollowedJoint>;
// From each joint's space to the crowd's, less its origin. All zeros at first.
@group(0) @binding(4) var<storage, read_write> matrices: array<mat4x4f>;

// The first of `followed` whose slot is not below this one.
fn lowerBound(slot: u32) -> u32 {
  var low = 0u;
  var high = arrayLength(&followed);
  while (low < high) {
    let middle = (low + high) / 2;
    if (followed[middle].slot < slot) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= lengthOf(invocation.y)) {
    return;
  }
  let record = recordAt(invocation.y, invocation.x);
  let slot = phalanxSlot(record);
  for (var at = lowerBound(slot); at < arrayLength(&followed); at++) {
    let joint = followed[at];
    if (joint.slot != slot) {
      return;
    }
    matrices[at] = phalanxCharacterMatrix(record, joint.origin) * phalanxJointMatrix(record, joint.index, joint.bind);
  }
}
