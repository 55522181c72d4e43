// In: the table of poses. Out: a blend list and an entry of a visible list for each pose, as if it were a character.
// An invocation per pose. One dispatch covers the poses whose owners are in one character page.
@group(0) @binding(0) var<storage, read> visibility: array<VisibilityRecord>;
@group(0) @binding(1) var<storage, read_write> sharedBlendLists: array<u32>;
@group(0) @binding(2) var<storage, read_write> visibleList: array<VisibleCharacter>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let pose = invocation.x;
  if (pose >= min(atomicLoad(&poseTable.poseCount), sharing.poseCapacity)) {
    return;
  }
  // A character of an earlier page wraps around to a huge row.
  if (!beginRow(poseTable.owners[pose] - characterPage.first)) {
    return;
  }
  let steps = chooseSteps(visibility[row].screenSize);
  let list = pose * frame.blendListStride;
  sharedBlendLists[list + BLEND_LIST_COUNT] = ALIVE | steps.count;
  for (var place = 0u; place < steps.count; place++) {
    let entry = quantizedEntry(steps, place);
    let at = list + BLEND_LIST_WORDS + place * BLEND_ENTRY_WORDS;
    sharedBlendLists[at + BLEND_ENTRY_CODE] = entry.code;
    sharedBlendLists[at + BLEND_ENTRY_TIME] = bitcast<u32>(entry.time);
    sharedBlendLists[at + BLEND_ENTRY_RATE] = 0;
    sharedBlendLists[at + BLEND_ENTRY_WEIGHT] = bitcast<u32>(entry.weight);
    sharedBlendLists[at + BLEND_ENTRY_SLOPE] = 0;
    sharedBlendLists[at + BLEND_ENTRY_DRIVERS] = entry.drivers;
  }
  visibleList[pose] = VisibleCharacter(pose + 1, 0, sharing.screenSize, 0);
}
