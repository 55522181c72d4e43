// World positions as wrapping integers, FIXED_PER_METRE to the metre. A difference of two is as exact far from the origin
// as near it, and sums of them do not depend on their order.

// `position` and `remainder` are as in WorldTransform.
fn toFixed(position: vec3f, remainder: vec3f) -> vec3i {
  let metres = trunc(position);
  return vec3i(metres) * i32(FIXED_PER_METRE) + vec3i(round((position - metres + remainder) * f32(FIXED_PER_METRE)));
}

// The xz offset from one position to another, in metres.
fn offsetBetween(start: vec2i, end: vec2i) -> vec2f {
  return vec2f(end - start) / f32(FIXED_PER_METRE);
}

fn clampLength(vector: vec2f, maxLength: f32) -> vec2f {
  return vector * min(maxLength / max(length(vector), 1e-9), 1);
}
