// For a kernel that takes one fixed step of a simulation.
struct Step {
  // Seconds.
  dt: f32,
  // The crowd time at which the last step of this update ends.
  endStamp: u32,
}

@group(0) @binding(0) var<uniform> step: Step;

// Stores the character's transform and velocity after the step.
fn endStep(transform: SimulatedTransform) {
  simulatedTransforms[row] = transform;
  simulatedTransforms[row].stamp = step.endStamp;
}
