// For characters listed to be read back: notes the palette slot that each had in the last pose.

@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<storage, read> sightings: array<Sighting>;
@group(0) @binding(2) var<storage, read_write> roster: array<RosterEntry>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= frame.mostPosed) {
    return;
  }
  let row = roster[invocation.x].character - 1 - characterPage.first;
  if (row < characterPage.capacity) {
    let sighting = sightings[row];
    roster[invocation.x].screenSize = FULL_SIZE;
    roster[invocation.x].previousSlot = select(0, sighting.slot, sighting.resets == blendListWord(row, BLEND_LIST_RESETS));
  }
}
