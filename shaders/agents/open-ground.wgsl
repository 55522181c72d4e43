// How an agent moves in a space without a navigation mesh. surface/walk.wgsl is the counterpart.

fn walk(start: SimulatedTransform, offset: vec2f, velocity: vec2f) -> Walk {
  return Walk(vec3f(offset.x, 0, offset.y), vec3f(velocity.x, 0, velocity.y));
}
