// Cyclic coordinate descent. In: a target. Out: the rotations of a chain.

fn solveChain(goal: vec3f, tolerance: f32, iterations: u32) {
  // Full rotations from the start would curl up the end of the chain, so in the first iterations the links share them.
  descendUntil(goal, tolerance, iterations, 1 / f32(linkCount()));
}
