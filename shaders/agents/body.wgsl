// A member as its neighbours see it. Each step writes the bodies afresh, sorted by cell.
struct Body {
  // Fixed-point world xz.
  position: vec2i,
  // Half floats: xz in metres per second.
  velocity: u32,
  // 16 bits each: the radius in millimetres, and the wrapping height of its feet in steps of HEIGHT_STEP.
  radiusAndHeight: u32,
  // The team and the priority as in `Agent.flags`, the BODY_ bits, and in the high half its `Signals`.
  flags: u32,
  // Half floats. The xz velocity that it prefers, or with BODY_IS_STANDING the xz offset to its goal.
  intent: u32,
  // Neighbours do not read the rest in avoid.wgsl, which replaces it with a `Choice`. move.wgsl puts `member` back.
  member: u32,
  // Half floats: the xz offset to where its order ends.
  goalOffset: u32,
}

@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;

// It is close to a corner of its route, such as a door. For one that stands: it found no room beyond that.
const BODY_IS_AT_CORNER = 1u << 12;
// Nothing pushes it: the game moves it, or its graph holds it.
const BODY_IS_FIXED = 1u << 13;
// It has nowhere to go.
const BODY_IS_STANDING = 1u << 14;
// It stands because it has come as close to a goal as it can.
const BODY_HAS_SETTLED = 1u << 15;
const BODY_SIGNALS_SHIFT = 16u;
// In fixed-point units.
const HEIGHT_SHIFT = 6u;
const HEIGHT_STEP = f32(1u << HEIGHT_SHIFT) / f32(FIXED_PER_METRE);

fn bodyRadius(body: Body) -> f32 {
  return f32(body.radiusAndHeight & 0xffff) / 1000;
}

fn bodyIs(body: Body, flag: u32) -> bool {
  return (body.flags & flag) != 0;
}

// Metres by which the second is higher.
fn heightBetween(first: Body, second: Body) -> f32 {
  let difference = bitcast<i32>((second.radiusAndHeight & 0xffff0000) - (first.radiusAndHeight & 0xffff0000));
  return f32(difference) * (HEIGHT_STEP / 65536);
}

// A unit xz vector of a member's own, for when nothing else gives a direction. Successive members are a golden angle apart.
fn directionOfMember(member: u32) -> vec2f {
  let angle = f32((member * 0x9e3779b9u) >> 16) * (6.2831853 / 65536) - 3.1415927;
  return vec2f(cos(angle), sin(angle));
}
