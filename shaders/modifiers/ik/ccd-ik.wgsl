// Cyclic coordinate descent. In: a target. Out: the rotations of a chain.

fn solveChain(goal: vec3f, tolerance: f32, rounds: u32) {
  // Full turns from the start would curl the tip's end up, so in the first rounds the links share the turn.
  descendUntil(goal, tolerance, rounds, 1 / f32(linkCount()));
}
