// In: a visible list that the CPU has filled with the characters to read back. Out: the rest of each entry, with the
// palette slot that the character had in the last pose.
@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<storage, read> visibility: array<VisibilityRecord>;
@group(0) @binding(2) var<storage, read_write> visibleList: array<VisibleCharacter>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= frame.maxPosed) {
    return;
  }
  let character = visibleList[invocation.x].character;
  let row = character - 1 - characterPage.first;
  if (row < characterPage.capacity) {
    let last = visibility[row];
    let flags = select(ATTACHED_BIT, 0, attachmentOf(row).socket == 0);
    let previousSlot = select(0, last.paletteSlot, last.paletteSlot < SHARED_SLOT && last.resets == blendListWord(row, BLEND_LIST_RESETS));
    visibleList[invocation.x] = VisibleCharacter(character, flags, FULL_SIZE, previousSlot);
  }
}
