// In: each character's transform, from its owner. Out: the table of world transforms, which root modifiers then move.
@group(0) @binding(0) var<storage, read_write> worldTransforms: array<WorldTransform>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  var transform = ownersTransform(row);
  // A size of 0 tells root modifiers to skip the row: the slot is free, or its transform is not yet in world space.
  transform.screenSize = select(0, sightOf(transform).screenSize, isAlive(row) && attachmentOf(row).socket == 0);
  worldTransforms[row] = transform;
}
