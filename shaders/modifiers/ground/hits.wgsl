// Ground from a plane for each leg, which the game finds by raycast. See heightfield.wgsl for what these functions do.

struct Ground {
  unused: u32,
}

// World space. A normal that does not point up is a miss.
struct Hit {
  point: vec3f,
  normal: vec3f,
}

struct Inputs {
  hits: array<Hit, LEG_COUNT>,
}

fn beginGround() {}

fn groundAt(xz: vec2f, leg: u32) -> f32 {
  let hit = inputs.hits[leg];
  let point = clamp(offsetFromCharacter(hit.point, vec3f()), vec3f(-1e12), vec3f(1e12));
  let normal = normalizeOr(clamp(hit.normal, vec3f(-1e12), vec3f(1e12)), vec3f());
  return select(-1e12, point.y - dot(normal.xz, xz - point.xz) / max(normal.y, 1e-3), normal.y > 1e-3);
}

fn mayBeSteeper(slope: f32) -> bool {
  return false;
}
