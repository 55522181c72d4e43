// In: one number from a joint's local transform. Out: one number of another joint's local transform.

struct Scalar {
  joint: Joint,
  channel: u32,
  axis: vec3f,
  range: vec2f,
}

struct Settings {
  source: Scalar,
  receiver: Scalar,
  isRelative: bool,
  isAdditive: bool,
}

const TRANSLATION = 0u;
const ROTATION = 1u;

// What a channel is measured from, along the scalar's axis.
fn zeroTranslation(scalar: Scalar) -> f32 {
  return dot(restLocalTranslation(scalar.joint), scalar.axis) * f32(settings.isRelative);
}

fn zeroRotation(scalar: Scalar) -> vec4f {
  return select(NO_ROTATION, restLocalRotation(scalar.joint), settings.isRelative);
}

fn unitScale(scalar: Scalar) -> f32 {
  return select(1, dot(restLocalScale(scalar.joint), scalar.axis), settings.isRelative);
}

fn readScalar(scalar: Scalar) -> f32 {
  if (scalar.channel == TRANSLATION) {
    return dot(localTranslation(scalar.joint), scalar.axis) - zeroTranslation(scalar);
  }
  if (scalar.channel == ROTATION) {
    return twistAngle(quatMultiply(quatInverse(zeroRotation(scalar)), localRotation(scalar.joint)), scalar.axis);
  }
  let unit = unitScale(scalar);
  return dot(localScale(scalar.joint), scalar.axis) / select(1, unit, abs(unit) > 1e-12);
}

fn writeScalar(scalar: Scalar, value: f32) {
  let joint = scalar.joint;
  if (scalar.channel == TRANSLATION) {
    let current = localTranslation(joint);
    let start = select(vec3f(zeroTranslation(scalar)), current, settings.isAdditive);
    setLocalTranslation(joint, mix(current, start + value, scalar.axis));
  } else if (scalar.channel == ROTATION) {
    var start = localRotation(joint);
    if (!settings.isAdditive) {
      let twist = quatTwist(quatMultiply(quatInverse(zeroRotation(scalar)), start), scalar.axis);
      start = quatMultiply(start, quatInverse(twist));
    }
    setLocalRotation(joint, quatMultiply(start, quatFromAxisAngle(scalar.axis, value)));
  } else {
    let current = localScale(joint);
    let start = select(vec3f(unitScale(scalar)), current, settings.isAdditive);
    setLocalScale(joint, mix(current, start * value, scalar.axis));
  }
}

fn modify() {
  let range = settings.source.range;
  let offset = readScalar(settings.source) - range.x;
  let isStep = range.x == range.y;
  let share = select(saturate(offset / select(range.y - range.x, 1, isStep)), f32(offset > 0), isStep);
  writeScalar(settings.receiver, mix(settings.receiver.range.x, settings.receiver.range.y, share));
}
