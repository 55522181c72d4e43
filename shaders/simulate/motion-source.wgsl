// In: the user's buffers. Out: each character's position, velocity and goal yaw, as of now.
// A character whose row is unusable keeps its old stamp, by which follow-source.wgsl knows to stop it.

// Strides and offsets are in words. A stride of 0 means that there is no such buffer.
struct MotionLayout {
  positionStride: u32,
  positionOffset: u32,
  positionHasY: u32,
  velocityStride: u32,
  velocityOffset: u32,
  velocityHasY: u32,
  yawStride: u32,
  yawOffset: u32,
}

@group(0) @binding(0) var<uniform> motionLayout: MotionLayout;
// They are floats, but comparisons cannot be trusted to find a NaN.
@group(0) @binding(1) var<storage, read> positionWords: array<u32>;
@group(0) @binding(2) var<storage, read> velocityWords: array<u32>;
@group(0) @binding(3) var<storage, read> yawWords: array<u32>;

// Larger numbers are as unusable as infinity, since their squares would overflow on the way to a pose.
const MAX_MAGNITUDE = 1e9f;
const FULL_TURN = 6.2831853;

fn areUsable(bits: vec3u) -> bool {
  return all((bits & vec3u(0x7fffffff)) <= vec3u(bitcast<u32>(MAX_MAGNITUDE)));
}

fn positionBits(transform: SimulatedTransform) -> vec3u {
  let at = transform.systemRow * motionLayout.positionStride + motionLayout.positionOffset;
  let hasY = motionLayout.positionHasY;
  let y = select(bitcast<u32>(transform.position.y), positionWords[at + 1], hasY == 1);
  return vec3u(positionWords[at], y, positionWords[at + 1 + hasY]);
}

fn velocityBits(transform: SimulatedTransform) -> vec3u {
  let at = transform.systemRow * motionLayout.velocityStride + motionLayout.velocityOffset;
  let hasY = motionLayout.velocityHasY;
  return vec3u(velocityWords[at], velocityWords[at + 1] * hasY, velocityWords[at + 1 + hasY]);
}

fn goalYawOf(transform: SimulatedTransform) -> f32 {
  if (motionLayout.yawStride == 0) {
    return f32(NO_YAW);
  }
  let bits = yawWords[transform.systemRow * motionLayout.yawStride + motionLayout.yawOffset];
  if (!areUsable(vec3u(bits))) {
    return f32(NO_YAW);
  }
  let turns = bitcast<f32>(bits) / FULL_TURN;
  return (turns - round(turns)) * FULL_TURN;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginSimulated(invocation.x)) {
    return;
  }
  var transform = simulatedTransforms[row];
  let velocity = velocityBits(transform);
  if (!areUsable(velocity)) {
    return;
  }
  if (motionLayout.positionStride > 0) {
    let position = positionBits(transform);
    if (!areUsable(position)) {
      return;
    }
    transform.position = bitcast<vec3f>(position);
    transform.remainder = vec3f(0, select(transform.remainder.y, 0, motionLayout.positionHasY == 1), 0);
  } else {
    let seconds = splitSecondsSince(transform.stamp);
    transform = movedBy(transform, transform.velocity * seconds.x + bitcast<vec3f>(velocity) * seconds.y);
  }
  transform.velocity = bitcast<vec3f>(velocity);
  transform.goalYaw = goalYawOf(transform);
  transform.stamp = frame.now;
  simulatedTransforms[row] = transform;
}
