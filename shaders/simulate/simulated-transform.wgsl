// The transform of a character that a simulation moves. The layout is SIMULATED in src/gpu/simulate/layout.ts.
struct SimulatedTransform {
  // OWNER_CPU, OWNER_SIMULATION or OWNER_NOBODY. A simulation writes only the rows that it owns.
  owner: u32,
  // Changes with each handover, so that the CPU can tell a late report from a current one.
  handover: u32,
  // The crowd time at which the row holds.
  stamp: u32,
  // Radians per second about world +Y.
  yawRate: f32,
  // World space, as in WorldTransform. The scale is always the CPU's.
  position: vec3f,
  remainder: vec3f,
  rotation: vec4f,
  // Metres per second.
  velocity: vec3f,
}

@group(0) @binding(0) var<storage, read_write> simulatedTransforms: array<SimulatedTransform>;
