// The gait row's part of simulate/pack-report.wgsl.
@group(0) @binding(0) var<storage, read> gaitRows: array<GaitRow>;

// `at` is the first word of the character's row in the report.
fn packGait(at: u32) {
  let gait = gaitRows[row];
  let phase = gait.phase + gait.rate * max(secondsSince(gait.stamp), 0);
  let strides = ((gait.strides & STRIDE_MASK) + u32(phase)) % STRIDE_PERIOD;
  report[at + PACKED_GAIT_MOTION] = packHalves(gait.velocity);
  report[at + PACKED_GAIT_MOTION + 1] = packHalves(vec2f(gait.turn, gait.bank));
  report[at + PACKED_PHASE] = bitcast<u32>(fract(phase));
  report[at + PACKED_RATE_AND_STRIDES] = packHalves(vec2f(gait.rate, 0)) | (strides << 16);
}
