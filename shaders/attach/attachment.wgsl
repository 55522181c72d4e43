// What a character hangs on. src/crowd/attachments.ts writes the rows. They exist only if frame.hasLinks.
struct Link {
  // The carrying crowd's frame.crowdId; 0 for a character that stands in the world.
  carrier: u32,
  // The carrying character's slot, and its joint.
  character: u32,
  joint: u32,
  // Applied in the joint's space.
  scale: f32,
  // That times the joint's scale at rest, in the carrier's model space.
  restScale: f32,
  isHidden: u32,
}

// What the last pose found of the carrying character.
struct Anchor {
  // Its palette slot plus 1; 0 if it has none.
  slot: u32,
  // Changes when it is teleported, or is another character.
  identity: u32,
}

@group(0) @binding(0) var<storage, read> links: array<Link>;
