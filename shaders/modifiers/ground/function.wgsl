// Ground from the user's `groundHeight`. See heightfield.wgsl for what these functions do.

struct Ground {
  unused: u32,
}

// The world's origin, minus the character's position: x and z.
var<private> worldOrigin: vec2f;

fn beginGround() {
  worldOrigin = offsetFromCharacter(vec3f(), vec3f()).xz;
}

fn groundAt(xz: vec2f, leg: u32) -> f32 {
  let height = groundHeight(xz - worldOrigin);
  let rise = offsetFromCharacter(vec3f(0, height, 0), vec3f()).y;
  return select(-1e12, clamp(rise, -1e12, 1e12), areFiniteBits(bitcast<vec4u>(vec4f(height))));
}

fn mayBeSteeper(slope: f32) -> bool {
  return true;
}
