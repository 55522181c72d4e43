// In: a target. Out: the curves of the four gaze expressions, and the morphs that they bind.
// src/assets/expression.ts has the rules of binary expressions and overrides.

struct Settings {
  head: Joint,
  origin: vec3f,
  facing: Facing,
}

// One of lookLeft, lookRight, lookUp and lookDown.
struct Look {
  curve: u32,
  // The yaw and pitch that it stands for, of unit length.
  direction: vec2f,
  range: GazeRange,
  isBinary: bool,
  // Its bindings follow those of the look before it, up to this index.
  bindingsEnd: u32,
}

struct Binding {
  morph: u32,
  weight: f32,
}

// An expression with an `overrideLookAt`.
struct Overrider {
  curve: u32,
  blocks: bool,
}

fn suppression() -> f32 {
  var sum = 0.0;
  for (var index = 0u; index < overriderCount(); index++) {
    let overrider = loadOverrider(index);
    let weight = curveValue(overrider.curve);
    if (weight > WEIGHT_ERROR) {
      sum += select(weight, 1, overrider.blocks);
    }
  }
  return sum;
}

fn modify() {
  let goal = readTarget(0);
  if (!goal.isSet) {
    return;
  }
  let angles = gazeAngles(goal.position);
  let suppressed = suppression();
  var next = 0u;
  for (var index = 0u; index < lookCount(); index++) {
    let look = loadLook(index);
    let value = saturate(mapGaze(dot(angles, look.direction), look.range));
    let weight = select(value * saturate(1 - suppressed), f32(value > 0.5 && suppressed == 0), look.isBinary);
    // Other expressions may bind the same morphs, so only this one's share is replaced.
    let change = weight - curveValue(look.curve);
    setCurveValue(look.curve, weight);
    for (; next < look.bindingsEnd; next++) {
      let binding = loadBinding(next);
      setMorphWeight(binding.morph, morphWeight(binding.morph) + change * binding.weight);
    }
  }
}
