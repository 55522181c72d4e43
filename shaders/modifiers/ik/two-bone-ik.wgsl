// In: a target, an optional pole and an optional tip rotation. Out: the rotations of a limb's three joints.

struct Settings {
  limb: Limb,
  softness: f32,
}

const GOAL = 0u;
const POLE = 1u;
const TIP_ROTATION = 2u;

fn modify() {
  let limb = settings.limb;
  let goal = readTarget(GOAL);
  var tip = readRotation(TIP_ROTATION);
  if (goal.isSet) {
    if (KEEPS_TIP_ROTATION && !tip.isSet) {
      tip = RotationTarget(rotationOf(modelMatrix(limb.tip)), true, false);
    }
    let pole = readTarget(POLE);
    solveLimb(limb, parentMatrix(limb.root), goal.position, pole.position, pole.isSet, settings.softness);
  }
  if (tip.isSet) {
    setModelRotation(limb.tip, parentMatrix(limb.tip), tip.rotation);
  }
}
