// A member's settings and order, which only the CPU writes. The layout is AGENT in src/agents/layout.ts.
struct Agent {
  // 16 bits each: the radius in millimetres, and the speed in millimetres per second.
  radiusAndSpeed: u32,
  // 16 bits each: the acceleration in centimetres per second squared, and the reach in centimetres.
  accelerationAndReach: u32,
  // The fields of FLAG in layout.ts.
  flags: u32,
  // 16 bits each: the final yaw, and the order's distance in centimetres.
  yawAndDistance: u32,
  // Fixed-point world xz. For ORDER_VELOCITY it is the velocity, and for an order with a target, x is that member.
  goal: vec2i,
  // Fixed point.
  goalHeight: i32,
  // 0 until the CPU has found a route.
  route: u32,
}

@group(0) @binding(0) var<storage, read> agents: array<Agent>;

fn radiusOf(agent: Agent) -> f32 {
  return f32(agent.radiusAndSpeed & 0xffff) / 1000;
}

fn speedOf(agent: Agent) -> f32 {
  return f32(agent.radiusAndSpeed >> 16) / 1000;
}

fn accelerationOf(agent: Agent) -> f32 {
  return f32(agent.accelerationAndReach & 0xffff) / 100;
}

fn reachOf(agent: Agent) -> f32 {
  return f32(agent.accelerationAndReach >> 16) / 100;
}

// How close to come to a goal or a target, or how far to flee.
fn distanceOf(agent: Agent) -> f32 {
  return f32(agent.yawAndDistance >> 16) / 100;
}

// From -π to π, or NO_YAW.
fn finalYawOf(agent: Agent) -> f32 {
  let steps = agent.yawAndDistance & 0xffff;
  return select((f32(steps) / f32(YAW_STEPS) - 0.5) * 6.2831853, f32(NO_YAW), steps == 0);
}

fn orderOf(agent: Agent) -> u32 {
  return extractBits(agent.flags, ORDER_SHIFT, ORDER_BITS);
}

// Changes with each order.
fn serialOf(agent: Agent) -> u32 {
  return extractBits(agent.flags, SERIAL_SHIFT, SERIAL_BITS);
}

// Its graph plays something other than locomotion, so it stays where it is.
fn isHeld(agent: Agent) -> bool {
  return extractBits(agent.flags, HELD_SHIFT, HELD_BITS) != 0;
}

// It is a ragdoll, so it has no body and no team until it is up.
fn hasFallen(agent: Agent) -> bool {
  return extractBits(agent.flags, FALLEN_SHIFT, FALLEN_BITS) != 0;
}

// As far as the CPU knows. A new state starts from this, so that an agent that had arrived does not set off again.
fn knownStatusOf(agent: Agent) -> u32 {
  return extractBits(agent.flags, STATUS_SHIFT, STATUS_BITS);
}
