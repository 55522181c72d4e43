// Tilts the body, with a share of the angle for each of a list of joints. An example of inputs and lists.

struct Settings {
  forward: vec3f,
  up: vec3f,
}

// Radians.
struct Inputs {
  forward: f32,
  left: f32,
}

struct Bend {
  joint: Joint,
  share: f32,
}

fn modify() {
  let toward = settings.forward * inputs.forward + cross(settings.up, settings.forward) * inputs.left;
  let axis = normalizeOr(cross(settings.up, toward), vec3f());
  for (var index = 0u; index < bendCount(); index++) {
    let bend = loadBend(index);
    turnJoint(bend.joint, parentMatrix(bend.joint), quatFromAxisAngle(axis, length(toward) * bend.share));
  }
}
