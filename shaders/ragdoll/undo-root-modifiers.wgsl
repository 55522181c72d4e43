// A fallen character neither leans nor stands on the ground. In: the pose rows, and the world transforms after the root
// modifiers. Out: those characters' world transforms, as their owners have them.
@group(0) @binding(0) var<storage, read_write> worldTransforms: array<WorldTransform>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginPoseRow(invocation.x)) {
    return;
  }
  // Until the first body has an entry, the character is as it was.
  let weight = select(shownWeight(0), 0, loadEntry(drivenJoints.root).space == ENTRY_SPACE_NONE);
  if (beginRow(rowOfPosedCharacter(characterPage)) && weight > 0) {
    let modified = worldTransforms[row];
    var transform = ownersTransform(row);
    let shift = phalanxSubtractPositions(modified.position, transform.position) + (modified.remainder - transform.remainder);
    transform.remainder += shift * (1 - weight);
    transform.rotation = quatSlerp(transform.rotation, modified.rotation, 1 - weight);
    transform.screenSize = modified.screenSize;
    worldTransforms[row] = transform;
  }
}
