// A job works on the characters of one page that have a slot in one palette page: an invocation per slot.
@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<uniform> palettePage: Page;
@group(0) @binding(2) var<storage, read> roster: array<RosterEntry>;

var<private> posed: RosterEntry;
// The character's row in its page's tables.
var<private> row: u32;
// Its slot in the palette page, and where its record starts there, in vec4s.
var<private> slot: u32;
var<private> record: u32;

// Call first. False if this invocation has no character.
fn beginJob(invocation: u32) -> bool {
  slot = invocation;
  record = slot * frame.recordStride;
  if (slot >= palettePage.capacity || palettePage.first + slot >= frame.mostPosed) {
    return false;
  }
  posed = roster[palettePage.first + slot];
  // An empty slot, or a character of an earlier page, wraps around to a huge row.
  row = posed.character - 1 - characterPage.first;
  return row < characterPage.capacity;
}
