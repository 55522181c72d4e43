// What an attached character needs from its parent. All crowds share one table of sockets, so a crowd writes or reads
// its sockets in one dispatch, however many other crowds it is attached to.
struct Socket {
  // From the joint's space to world space, less `origin`. Written only if the parent is posed.
  matrix: Affine,
  // The parent's position. It may be huge, so it is kept apart from the matrix.
  origin: vec3f,
  // A bit per view that sees the parent. 0 if the parent is not posed.
  seenBy: u32,
  // The screen size of one metre of the parent's model space, or FULL_SIZE.
  screenSize: f32,
  // Changes when the parent is teleported, or is another character.
  parentIdentity: u32,
}

@group(0) @binding(0) var<uniform> socketPage: Page;
