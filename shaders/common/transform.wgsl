// Where a character is: scale, then rotation, then position. An attached character's transform counts from its socket.
struct WorldTransform {
  position: vec3f,
  scale: f32,
  rotation: vec4f,
  // The position is `position + remainder`. The remainder is small, so it keeps the detail far from the origin.
  remainder: vec3f,
  // In the table of world transforms only: see simulate/world-transforms.wgsl.
  screenSize: f32,
}

fn transformMatrix(transform: WorldTransform) -> Affine {
  return affineFromParts(transform.position, transform.rotation, vec3f(transform.scale));
}

// Carries a transform forward from `stamp` to now. `velocity` is in m/s, and `yawRate` in rad/s about world +Y.
fn extrapolate(transform: WorldTransform, stamp: u32, velocity: vec3f, yawRate: f32) -> WorldTransform {
  let elapsed = secondsSince(stamp);
  var moved = transform;
  moved.remainder += elapsed * velocity;
  moved.rotation = quatMultiply(quatFromAxisAngle(vec3f(0, 1, 0), elapsed * yawRate), transform.rotation);
  return moved;
}
