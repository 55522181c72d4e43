// How strongly the modifier acts on this character, with fades, its curve and animation LOD. Above 0 while `modify` runs.
var<private> influence: f32;

// Reads the first vector of a row of inputs: see src/modifiers/stack/influence.ts.
fn currentInfluence() -> f32 {
  let fade = inputVector(0) ^ stackData[2];
  let ends = vec2f(vec2u(fade.x & 0xffff, fade.x >> 16)) / 0xffff;
  let elapsed = f32(bitcast<i32>(stackClock.seconds - fade.z)) + (stackClock.fraction - f32(fade.w >> 8) / 0x1000000);
  let isInertial = fade.y >> 31 != 0;
  let duration = bitcast<f32>(select(fade.y, fade.y & 0x7ffff000, isInertial));
  let isOver = duration == 0 || elapsed >= duration;
  let last = select(ends.y, 1, fade.x >> 16 == 0xffff);
  let u = saturate(elapsed / max(duration, 1e-9));
  let slope = f32(bitcast<i32>(fade.y << 20) >> 20) / 256;
  let eased = saturate(mix(ends.x, ends.y, u * u * (3 - 2 * u)) + slope * u * (1 - u) * (1 - u));
  let faded = select(select(mix(ends.x, ends.y, u), eased, isInertial), last, isOver);
  let isActive = (fade.w & 1) != 0;
  return faded * f32(isActive) * select(1, saturate(lodHeadroom() - 1), FADES_WITH_DISTANCE);
}
