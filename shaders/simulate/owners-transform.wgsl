// A character's transform as of now, from its owner: the CPU or a simulation.
fn ownersTransform(row: u32) -> WorldTransform {
  var transform = cpuTransform(row);
  if (frame.hasSimulatedTransforms != 0) {
    let simulated = simulatedTransforms[row];
    if (simulated.owner != OWNER_CPU) {
      transform = WorldTransform(simulated.position, transform.scale, simulated.rotation, simulated.remainder, 0);
      transform = extrapolate(transform, simulated.stamp, carryingVelocity(simulated), simulated.yawRate);
    }
  }
  return transform;
}
