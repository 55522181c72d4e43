// Where this invocation's character is, whoever moves it.

fn isSimulated() -> bool {
  return simulatedTransforms[row].owner != OWNER_CPU;
}

// Fixed-point world space.
fn memberPosition() -> vec3i {
  if (isSimulated()) {
    return toFixed(simulatedTransforms[row].position, simulatedTransforms[row].remainder);
  }
  let transform = cpuTransform(row);
  return toFixed(transform.position, transform.remainder);
}
