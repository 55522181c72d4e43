// All that changes when a character's velocity does. The layout is GAIT_ROW in src/locomotion/gait-row.ts.
struct GaitRow {
  // Model space: xz over the ground, per second. This and the next two are smoothed.
  velocity: vec2f,
  // Radians per second.
  turn: f32,
  // The acceleration toward the inside of a curve, as a share of gravity.
  bank: f32,
  // 0 to 1 through the present stride, at `stamp`.
  phase: f32,
  // Strides per second.
  rate: f32,
  stamp: u32,
  // Whole strides so far, and from CLIP_SET_SHIFT up the character's clip set.
  strides: u32,
}
