// In: joints' local rotations. Out: morph weights and curves.

// One morph or curve that a joint drives.
struct Shape {
  joint: Joint,
  // The local rotation from which the angle is measured.
  zero: vec4f,
  // Zero for the whole angle.
  axis: vec3f,
  // Radians, at a share of 0 and of 1. They differ.
  range: vec2f,
  // A morph, or a curve's slot.
  slot: u32,
  // Its weight at a share of 1.
  weight: f32,
}

fn modify() {
  for (var index = 0u; index < shapeCount(); index++) {
    let shape = loadShape(index);
    let offset = quatMultiply(quatInverse(shape.zero), localRotation(shape.joint));
    var angle = quatAngle(offset);
    if (any(shape.axis != vec3f())) {
      angle = twistAngle(offset, shape.axis);
    }
    let share = saturate((angle - shape.range.x) / (shape.range.y - shape.range.x));
    setMorphWeight(shape.slot, share * shape.weight);
  }
}
