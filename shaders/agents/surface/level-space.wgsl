// Between world space and the navigation mesh's own space, whose numbers are small wherever the level is.

// In whole metres.
fn levelOrigin() -> vec3i {
  return bitcast<vec3i>(vec3u(surface[SURFACE_ORIGIN], surface[SURFACE_ORIGIN + 1u], surface[SURFACE_ORIGIN + 2u]));
}

// `position` and `remainder` are as in WorldTransform.
fn toLevel(position: vec3f, remainder: vec3f) -> vec3f {
  return phalanxSubtractPositions(position, vec3f(levelOrigin())) + remainder;
}

fn fixedToLevel(position: vec3i) -> vec3f {
  return vec3f(position - levelOrigin() * i32(FIXED_PER_METRE)) / f32(FIXED_PER_METRE);
}

fn levelToFixed(position: vec3f) -> vec3i {
  return levelOrigin() * i32(FIXED_PER_METRE) + vec3i(round(position * f32(FIXED_PER_METRE)));
}
