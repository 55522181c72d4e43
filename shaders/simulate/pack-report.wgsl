// In: a range of simulated transforms. Out: their rows of a packed report, carried forward to now.
// src/simulation/packed-row.ts has the layout, and unpacks it. `packGait` comes from locomotion/pack-gait.wgsl.
struct ReportRange {
  // Rows of the character page.
  first: u32,
  count: u32,
  // The row of the report at which the range starts.
  at: u32,
}

@group(0) @binding(0) var<uniform> reportRange: ReportRange;
@group(0) @binding(1) var<storage, read_write> report: array<u32>;

const MAX_HALF = 65504.0;

fn packHalves(values: vec2f) -> u32 {
  return pack2x16float(clamp(values, vec2f(-MAX_HALF), vec2f(MAX_HALF)));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= reportRange.count) {
    return;
  }
  row = reportRange.first + invocation.x;
  let at = (reportRange.at + invocation.x) * PACKED_WORDS;
  let own = simulatedTransforms[row];
  let stored = WorldTransform(own.position, 1, own.rotation, own.remainder, 0);
  let present = extrapolate(stored, own.stamp, carryingVelocity(own), own.yawRate);
  let position = bitcast<vec3u>(present.position + present.remainder);
  report[at + PACKED_POSITION] = position.x;
  report[at + PACKED_POSITION + 1] = position.y;
  report[at + PACKED_POSITION + 2] = position.z;
  report[at + PACKED_GOAL_YAW] = bitcast<u32>(own.goalYaw);
  report[at + PACKED_ROTATION] = pack2x16snorm(present.rotation.xy);
  report[at + PACKED_ROTATION + 1] = pack2x16snorm(present.rotation.zw);
  report[at + PACKED_VELOCITY] = packHalves(own.velocity.xy);
  report[at + PACKED_VELOCITY + 1] = packHalves(vec2f(own.velocity.z, own.yawRate));
  packGait(at);
}
