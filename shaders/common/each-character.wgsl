// For kernels with an invocation per character, visible or not. One dispatch covers one character page.
@group(0) @binding(0) var<uniform> characterPage: Page;

// The character's row in the tables of its character page.
var<private> row: u32;

// Call first. False past the crowd's last slot. The slot may still be free.
fn beginRow(invocation: u32) -> bool {
  row = invocation;
  return row < characterPage.capacity && characterPage.first + row < frame.characterCount;
}
