// For a kernel that takes one fixed step of a simulation.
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

// Stores the character's transform and velocity after the step.
fn endStep(transform: SimulatedTransform) {
  simulatedTransforms[row] = transform;
  simulatedTransforms[row].stamp = step.endStamp;
}

// Tells the CPU. There is room for one event per character and step.
fn reportEvent(kind: u32) {
  let index = atomicAdd(&simulationEvents.count, 1);
  if (index < arrayLength(&simulationEvents.entries)) {
    simulationEvents.entries[index] = SimulationEvent(characterPage.first + row, simulatedTransforms[row].handover, kind);
  }
}
