// The character's morph weights and curves, for a modifier that names some. They are in its palette record, blended
// and with the game's overrides, as the earlier modifiers left them. A curve's slot counts on from the morphs.

// Clip tables round their keys, so a weight that was authored as 0 or 1 may be this far off.
const WEIGHT_ERROR = 1e-4;

fn weightAddress(slot: u32) -> u32 {
  return record + RECORD_MORPHS + slot / MORPHS_PER_ENTRY;
}

fn morphWeight(morph: u32) -> f32 {
  return palette[weightAddress(morph)][morph % MORPHS_PER_ENTRY];
}

// Applies the influence at once.
fn setMorphWeight(morph: u32, weight: f32) {
  let old = palette[weightAddress(morph)];
  let isOwn = vec4u(0, 1, 2, 3) == vec4u(morph % MORPHS_PER_ENTRY);
  palette[weightAddress(morph)] = select(old, old * (1 - influence) + weight * influence, isOwn);
}

fn curveValue(curve: u32) -> f32 {
  return morphWeight(curve);
}

fn setCurveValue(curve: u32, value: f32) {
  setMorphWeight(curve, value);
}

// The factor on the influence. It is exactly 0 and 1 at the ends, where the stack has less to do.
fn curveInfluence() -> f32 {
  if (!HAS_INFLUENCE_CURVE) {
    return 1;
  }
  return saturate((curveValue(stackData[1].z) - WEIGHT_ERROR) / (1 - 2 * WEIGHT_ERROR));
}
