// What a member remembers from step to step. Only the GPU has it: it starts afresh after a restore or a lost device.
struct AgentState {
  // `epochOf` the order and the handover that the rest belongs to.
  epoch: u32,
  // A STATUS_ constant.
  status: u32,
  // Fixed-point world xz that it heads for. For a member that the game moves: its recent position, smoothed.
  waypoint: vec2i,
  // Metres to its goal.
  remaining: f32,
  // `remaining` when it last made progress.
  closest: f32,
  // A packed `Progress`, whose low half is its `Signals`.
  progress: u32,
  // The status that the CPU has been told of.
  reportedStatus: u32,
  // Where it stands on the navigation mesh, or NO_POLYGON. It outlasts an epoch.
  polygon: u32,
  // The LEG_ fields of routes/leg.wgsl.
  leg: u32,
}

@group(0) @binding(0) var<storage, read_write> agentStates: array<AgentState>;

// Never 0, which is the epoch of a new table.
fn epochOf(agent: Agent, handover: u32) -> u32 {
  return (((handover << SERIAL_BITS) | serialOf(agent)) << 1) | 1;
}
