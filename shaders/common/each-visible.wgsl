// For kernels with an invocation per visible character. One dispatch covers the characters of one character page
// that have a slot in one palette page.
@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<uniform> palettePage: Page;
@group(0) @binding(2) var<storage, read> visibleList: array<VisibleCharacter>;

var<private> visible: VisibleCharacter;
// The character's row in the tables of its character page.
var<private> row: u32;
// Its slot within the palette page, and where its header is there, in vec4s.
var<private> paletteSlot: u32;
var<private> record: u32;

// Call first. False if this invocation has no character to pose: none at all, or one whose record is kept.
fn beginVisible(invocation: u32) -> bool {
  let hasCharacter = beginHeader(invocation);
  return hasCharacter && (visible.flags & KEPT_BIT) == 0;
}

// `beginVisible` for the kernels that write a record's header, which even a still character needs in every pose.
fn beginHeader(invocation: u32) -> bool {
  paletteSlot = invocation;
  record = recordOfSlot(paletteSlot);
  recordPose = poseOfSlot(paletteSlot, frame.recordStride);
  if (paletteSlot >= palettePage.capacity || palettePage.first + paletteSlot >= visibleListLength()) {
    return false;
  }
  visible = visibleList[palettePage.first + paletteSlot];
  // A gap, or a character of an earlier page, wraps around to a huge row.
  row = visible.character - 1 - characterPage.first;
  return row < characterPage.capacity;
}
