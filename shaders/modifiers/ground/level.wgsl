// Level ground that is always at the height of the character's floor. See heightfield.wgsl for what these functions do.

struct Ground {
  unused: u32,
}

fn beginGround() {}

fn groundAt(xz: vec2f, leg: u32) -> f32 {
  return settings.floor * worldScale;
}

fn mayBeSteeper(slope: f32) -> bool {
  return false;
}
