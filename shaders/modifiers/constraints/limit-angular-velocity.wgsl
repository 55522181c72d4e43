// In: local rotations, now and in the previous pose. Out: rotations that have changed no more than the speed allows.

struct Inputs {
  speed: f32,
}

struct Limited {
  joint: Joint,
}

fn modify() {
  let allowed = min(inputs.speed, 1e9) * min(deltaTime(), 1e9);
  for (var index = 0u; index < limitedCount(); index++) {
    let joint = loadLimited(index).joint;
    let wanted = localRotation(joint);
    let last = select(loadState(index), wanted, isFresh);
    let change = quatMultiply(quatInverse(last), wanted);
    let angle = quatAngle(change);
    let slowed = quatMultiply(last, quatPower(change, min(allowed, angle) / max(angle, 1e-9)));
    let rotation = select(quatNormalize(slowed), wanted, angle <= allowed);
    setLocalRotation(joint, rotation);
    storeState(index, rotation);
  }
}
