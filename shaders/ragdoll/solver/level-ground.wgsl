// Ground at y = 0. shaders/modifiers/ground/heightfield.wgsl says what these functions do.

struct Ground {
  unused: u32,
}

var<private> groundLevel: f32;

fn beginGround() {
  groundLevel = offsetFromCharacter(vec3f(), vec3f()).y;
}

fn groundAt(xz: vec2f, leg: u32) -> f32 {
  return groundLevel;
}

fn mayBeSteeper(slope: f32) -> bool {
  return false;
}
