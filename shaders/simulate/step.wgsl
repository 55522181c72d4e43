// For a kernel that takes one fixed step of a simulation, with an invocation per character.
struct Step {
  // Seconds.
  dt: f32,
  // The crowd time at which the last step of this update ends.
  endStamp: u32,
}

// What happened to some characters in this update. The layout is EVENT in src/gpu/simulate/layout.ts.
struct SimulationEvents {
  count: atomic<u32>,
  entries: array<SimulationEvent>,
}

struct SimulationEvent {
  character: u32,
  handover: u32,
  kind: u32,
}

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read_write> simulationEvents: SimulationEvents;

// Call first. False unless this invocation has a character that the simulation owns.
fn beginStep(invocation: u32) -> bool {
  if (!beginRow(invocation)) {
    return false;
  }
  return simulatedTransforms[row].owner == OWNER_SIMULATION;
}

// Stores the character's transform and velocity after the step.
fn endStep(transform: SimulatedTransform) {
  simulatedTransforms[row] = transform;
  simulatedTransforms[row].stamp = step.endStamp;
}

// `offset` is in world space.
fn movedBy(transform: SimulatedTransform, offset: vec3f) -> SimulatedTransform {
  var moved = transform;
  let distance = transform.remainder + offset;
  moved.position = transform.position + distance;
  moved.remainder = distance - phalanxSubtractPositions(moved.position, transform.position);
  return moved;
}

// Tells the CPU. There is room for one event per character and step.
fn reportEvent(kind: u32) {
  let index = atomicAdd(&simulationEvents.count, 1);
  if (index < arrayLength(&simulationEvents.entries)) {
    simulationEvents.entries[index] = SimulationEvent(characterPage.first + row, simulatedTransforms[row].handover, kind);
  }
}
