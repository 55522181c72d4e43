// For kernels with an invocation per character that shares a pose. One dispatch covers the characters of one character
// page that have a header in one far page.
@group(0) @binding(0) var<storage, read> visibility: array<VisibilityRecord>;

// In place of a pose's address in the previous palette, until previous/fill-new.wgsl has run.
const NO_POSE = POSE_BITS;
const NO_HEADER = POSE_BITS - 1;

var<private> character: u32;
var<private> record: u32;

// Call first. False if this invocation has no such character.
fn beginFar(invocation: u32) -> bool {
  let hasRow = beginRow(invocation);
  character = characterPage.first + row;
  record = farRecordOf(character);
  return hasRow && record != NO_FAR_RECORD && (visibility[row].flags & SHARED_BIT) != 0;
}
