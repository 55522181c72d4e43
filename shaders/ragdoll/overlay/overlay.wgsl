// What the two overlay kernels share. Each has an invocation per ragdoll, so other characters cost nothing.
@group(0) @binding(0) var<storage, read> visibility: array<VisibilityRecord>;
// In a readback pose, by palette slot: the character's pose row plus 1, or 0.
@group(0) @binding(1) var<storage, read> listedPoseRows: array<u32>;

// Call first. False unless this invocation has a ragdoll that is being posed, in this batch.
fn beginOverlay(invocation: u32) -> bool {
  var poseRow = invocation;
  if (frame.isReadback != 0) {
    if (invocation >= frame.maxPosed) {
      return false;
    }
    poseRow = listedPoseRows[invocation] - 1;
  }
  if (poseRow == NOT_DRIVEN) {
    return false;
  }
  if (!beginPoseRow(poseRow)) {
    return false;
  }
  var slot = invocation;
  if (frame.isReadback == 0) {
    let characterRow = rowOfPosedCharacter(characterPage);
    if (characterRow >= arrayLength(&visibility)) {
      return false;
    }
    // For a culled character, or one in an earlier page, this wraps around to a huge number.
    slot = visibility[characterRow].paletteSlot - 1 - palettePage.first;
  }
  if (!beginVisible(slot)) {
    return false;
  }
  return visible.character == poseWord(POSE_CHARACTER);
}

// What takes a joint from the animation to its entry, in model space: a rotation about the joint, and then a shift.
struct Correction {
  turn: vec4f,
  shift: vec3f,
}

// Takes an entry that the game has written in world space to model space. Without a position, the joint stays at `position`.
fn fromWorld(entry: PoseEntry, position: vec3f) -> PoseEntry {
  if (entry.space != ENTRY_SPACE_WORLD && entry.space != ENTRY_SPACE_WORLD_ROTATION) {
    return entry;
  }
  let transform = recordMatrix(record);
  let rotation = quatMultiply(quatInverse(rotationOf(transform * handedness(transform))), entry.rotation);
  let anchor = phalanxSubtractPositions(poseVector(POSE_ANCHOR).xyz, positionOf(transform));
  let written = untransformVector(transform, anchor - recordRemainder(record) + entry.position);
  return PoseEntry(rotation, select(position, written, entry.space == ENTRY_SPACE_WORLD), ENTRY_SPACE_MODEL);
}

// The rotations are those of rest-to-pose matrices, with the parent already corrected.
fn correctionOf(driven: u32, rotation: vec4f, position: vec3f, parentRotation: vec4f) -> Correction {
  let entry = fromWorld(loadEntry(driven), position);
  let weight = select(shownWeight(drivenJoints.items[driven].body), 0, entry.space == ENTRY_SPACE_NONE);
  let isInModel = entry.space == ENTRY_SPACE_MODEL;
  let wanted = select(quatMultiply(parentRotation, entry.rotation), entry.rotation, isInModel);
  var turn = quatNormalize(quatMultiply(wanted, quatInverse(select(rotation, parentRotation, entry.space == ENTRY_SPACE_OFFSET))));
  var shift = (entry.position - position) * weight;
  if (weight < 1) {
    // A fade's detours keep it above the ground, and are nothing at either end.
    let detourShare = 4 * weight * (1 - weight);
    let detour = select(vec3f(), entry.position * detourShare, entry.space == ENTRY_SPACE_PARENT);
    turn = quatMultiply(quatNormalize(vec4f(detour, 1)), quatPower(turn, weight));
    shift += poseVector(POSE_LIFT).xyz * detourShare;
  }
  return Correction(turn, select(vec3f(), shift, isInModel));
}
