// Call when the ragdoll's origin has moved by `travel`, so that its bodies stay where they are in the world.
fn keepBodiesInPlace(travel: vec3f) {
  storeHeader(HEADER_PREVIOUS_ROOT, loadHeader(HEADER_PREVIOUS_ROOT) - vec4f(travel, 0));
  for (var body = 0u; body < ragdollModel.bodyCount; body++) {
    storeBody(body, BODY_CENTER, loadBody(body, BODY_CENTER) - vec4f(travel, 0));
  }
}
