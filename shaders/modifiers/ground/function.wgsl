// Ground from the user's `groundHeight`. See heightfield.wgsl for what these functions do.

struct Ground {
  unused: u32,
}

// The world's origin, minus the character's position.
var<private> worldOrigin: vec3f;

fn beginGround() {
  worldOrigin = offsetFromCharacter(vec3f(), vec3f());
}

fn groundAt(xz: vec2f, leg: u32) -> f32 {
  let height = groundHeight(xz - worldOrigin.xz);
  return select(-1e12, clamp(height + worldOrigin.y, -1e12, 1e12), areFiniteBits(bitcast<vec4u>(vec4f(height))));
}

fn mayBeSteeper(slope: f32) -> bool {
  return true;
}
