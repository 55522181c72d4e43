// Where a falling character counts as being, and how fast it moves.
struct Footprint {
  // From the ragdoll's origin: below the centre of mass, at the height of the lowest capsule. So it is on the ground for
  // a character that stands or lies, and a bounding sphere about it holds one that flies.
  position: vec3f,
  velocity: vec3f,
}

fn findFootprint() -> Footprint {
  var sums = Footprint();
  var mass = 0.0;
  var lowest = 3e38;
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    let rest = ragdollModel.bodies[body];
    let center = loadBody(body, BODY_CENTER);
    let reach = abs(quatRotate(loadBody(body, BODY_ROTATION), rest.halfAxis).y) + rest.radius;
    lowest = min(lowest, center.y - reach * abs(center.w));
    sums.position += center.xyz * rest.mass;
    sums.velocity += loadBody(body, BODY_VELOCITY).xyz * rest.mass;
    mass += rest.mass;
  }
  return Footprint(vec3f(sums.position.x / mass, lowest, sums.position.z / mass), sums.velocity / mass);
}
