// In: joints' local transforms. Out: other joints' local transforms.

// Per axis: 1 copies, -1 copies inverted, 0 leaves it out.
struct Settings {
  translation: vec3f,
  rotation: vec3f,
  scale: vec3f,
  amount: f32,
  isRelative: bool,
  isAdditive: bool,
}

struct Pair {
  source: Joint,
  receiver: Joint,
}

fn modify() {
  for (var index = 0u; index < pairCount(); index++) {
    let pair = loadPair(index);
    copyTranslation(pair.source, pair.receiver);
    if (dot(settings.rotation, settings.rotation) > 0) {
      copyRotation(pair.source, pair.receiver);
    }
    copyScale(pair.source, pair.receiver);
  }
}

fn copyTranslation(source: Joint, receiver: Joint) {
  let relative = f32(settings.isRelative);
  let offset = (localTranslation(source) - restLocalTranslation(source) * relative) * settings.translation;
  let current = localTranslation(receiver);
  let start = select(restLocalTranslation(receiver) * relative, current, settings.isAdditive);
  setLocalTranslation(receiver, mix(current, start + offset, abs(settings.translation) * settings.amount));
}

// 1 where there is nothing to divide by.
fn ratio(a: vec3f, b: vec3f) -> vec3f {
  let isValid = abs(b) > vec3f(1e-12);
  return select(vec3f(1), a / select(vec3f(1), b, isValid), isValid);
}

fn copyScale(source: Joint, receiver: Joint) {
  let given = ratio(localScale(source), select(vec3f(1), restLocalScale(source), settings.isRelative));
  let factor = select(given, ratio(vec3f(1), given), settings.scale < vec3f());
  let current = localScale(receiver);
  let start = select(select(vec3f(1), restLocalScale(receiver), settings.isRelative), current, settings.isAdditive);
  setLocalScale(receiver, mix(current, start * factor, abs(settings.scale) * settings.amount));
}

// One axis takes the twist about it. Two take all but the twist about the third.
fn copyRotation(source: Joint, receiver: Joint) {
  let sourceRest = select(NO_ROTATION, restLocalRotation(source), settings.isRelative);
  let given = quatMultiply(quatInverse(sourceRest), localRotation(source));
  let current = localRotation(receiver);
  let start = select(select(NO_ROTATION, restLocalRotation(receiver), settings.isRelative), current, settings.isAdditive);
  let own = quatMultiply(quatInverse(start), current);

  let mask = abs(settings.rotation);
  let axisCount = mask.x + mask.y + mask.z;
  let signs = vec4f(select(vec3f(1), settings.rotation, mask > vec3f()), 1);
  var offset = given * signs;
  if (axisCount < 3) {
    let axis = select(1 - mask, mask, axisCount == 1);
    let swinging = select(given, own, axisCount == 1);
    let swing = quatMultiply(swinging, quatInverse(quatTwist(swinging, axis)));
    let twist = quatTwist(select(own, offset, axisCount == 1), axis);
    offset = quatMultiply(select(swing * signs, swing, axisCount == 1), twist);
  }
  setLocalRotation(receiver, quatSlerp(current, quatMultiply(start, offset), settings.amount));
}
