// In: one joint's twist from rest. Out: fractions of that twist on the joints that lead to it. No joint moves.

struct Settings {
  source: Joint,
  // Along the bone that leads to the source, in its parent's space.
  axis: vec3f,
}

struct Twister {
  joint: Joint,
  // The child toward the source, which is counter-rotated. NO_JOINT for a twist bone beside the chain.
  next: Joint,
  share: f32,
  // In its parent's space at rest.
  axis: vec3f,
}

fn modify() {
  let change = quatMultiply(localRotation(settings.source), quatInverse(restLocalRotation(settings.source)));
  let angle = twistAngle(change, settings.axis);
  for (var index = 0u; index < twisterCount(); index++) {
    let twister = loadTwister(index);
    let scale = localScale(twister.joint);
    var axis = quatRotate(quatInverse(restLocalRotation(twister.joint)), twister.axis);
    if (twister.next != NO_JOINT) {
      let bone = normalizeOr(localTranslation(twister.next) * scale, axis);
      axis = select(bone, -bone, dot(bone, axis) < 0);
    }
    let twist = quatFromAxisAngle(axis, angle * twister.share);
    setLocalRotation(twister.joint, quatMultiply(localRotation(twister.joint), twist));
    if (twister.next != NO_JOINT) {
      turnJoint(twister.next, affineFromParts(vec3f(), NO_ROTATION, scale), quatInverse(twist));
    }
  }
}
