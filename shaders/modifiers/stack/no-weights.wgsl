// In place of weights.wgsl, for a modifier that names no morph and no curve.
fn curveInfluence() -> f32 {
  return 1;
}
