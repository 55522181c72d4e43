// For a kernel with an invocation per member of one crowd.
struct Group {
  index: u32,
  // Where its members start in `places`.
  firstPlace: u32,
}

@group(0) @binding(0) var<uniform> group: Group;

// The name of this invocation's character throughout the space.
fn ownMember() -> u32 {
  return (group.index << SLOT_BITS) | (characterPage.first + row);
}

// Its index in `places`.
fn ownPlace() -> u32 {
  return group.firstPlace + characterPage.first + row;
}
