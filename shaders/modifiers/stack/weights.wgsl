// The character's morph weights and curves, for a modifier that names some. They are in its palette record, blended
// and with the game's overrides, as the earlier modifiers left them. A curve's slot counts on from the morphs.

// Clip tables round their keys, so a weight that was authored as 0 or 1 may be this far off.
const WEIGHT_ERROR = 1e-4;

fn morphWeight(morph: u32) -> f32 {
  return loadWeightEntry(morph / MORPHS_PER_ENTRY)[morph % MORPHS_PER_ENTRY];
}

// Applies the influence at once.
fn setMorphWeight(morph: u32, weight: f32) {
  let old = loadWeightEntry(morph / MORPHS_PER_ENTRY);
  let isOwn = vec3u(0, 1, 2) == vec3u(morph % MORPHS_PER_ENTRY);
  changeWeightEntry(morph / MORPHS_PER_ENTRY, select(old, old * (1 - influence) + weight * influence, isOwn));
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
  return saturate((curveValue(stackData[1].w) - WEIGHT_ERROR) / (1 - 2 * WEIGHT_ERROR));
}
