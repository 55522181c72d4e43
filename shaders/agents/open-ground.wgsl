// How an agent moves in a space without a navigation mesh. surface/walk.wgsl is the counterpart.

// Moves an agent by `offset` and gives it `velocity`. Both are world xz.
fn walk(transform: SimulatedTransform, offset: vec2f, velocity: vec2f) -> SimulatedTransform {
  var moved = movedBy(transform, vec3f(offset.x, 0, offset.y));
  moved.velocity = vec3f(velocity.x, 0, velocity.y);
  return moved;
}
