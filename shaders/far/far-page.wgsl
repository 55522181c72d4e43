// Where the headers of a far page are. src/far/far-page.ts has the layout.
struct FarPage {
  // The range of character slots, and where their headers are, in vec4s.
  first: u32,
  slotCount: u32,
  firstRecord: u32,
  recordStep: u32,
  // The same in the last pose.
  lastFirst: u32,
  lastSlotCount: u32,
  lastFirstRecord: u32,
  lastRecordStep: u32,
  // In the previous palette: where the copy of this pose's shared poses starts.
  presentPosesAt: u32,
}

@group(0) @binding(0) var<uniform> farPage: FarPage;

const NO_FAR_RECORD = 0u;

// NO_FAR_RECORD for a character of another page.
fn farRecordOf(character: u32) -> u32 {
  let index = character - farPage.first;
  return select(NO_FAR_RECORD, farPage.firstRecord + index * farPage.recordStep, index < farPage.slotCount);
}

fn lastFarRecordOf(character: u32) -> u32 {
  let index = character - farPage.lastFirst;
  return select(NO_FAR_RECORD, farPage.lastFirstRecord + index * farPage.lastRecordStep, index < farPage.lastSlotCount);
}
