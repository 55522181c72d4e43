// The transform of a character that a simulation moves. The layout is SIMULATED in src/gpu/simulate/layout.ts.
struct SimulatedTransform {
  // OWNER_CPU, OWNER_NOBODY, OWNER_HALTED or a system's number. A system writes only the rows that it owns.
  owner: u32,
  // Changes with each handover, so that the CPU can tell a late report from a current one.
  handover: u32,
  // The character's row in the system's own buffers.
  systemRow: u32,
  // The crowd time at which the row holds.
  stamp: u32,
  // World space, as in WorldTransform. The scale is always the CPU's.
  position: vec3f,
  // Radians per second about world +Y.
  yawRate: f32,
  remainder: vec3f,
  // For `steer`: the yaw to turn to, or NO_YAW.
  goalYaw: f32,
  rotation: vec4f,
  // Metres per second.
  velocity: vec3f,
  // For `steer`: radians per second, or 0 for the default.
  turnRate: f32,
}

@group(0) @binding(0) var<storage, read_write> simulatedTransforms: array<SimulatedTransform>;

// The velocity that carries a row forward from its stamp.
fn carryingVelocity(transform: SimulatedTransform) -> vec3f {
  return select(transform.velocity, vec3f(), transform.owner == OWNER_HALTED);
}
