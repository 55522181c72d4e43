// Subtracts two world positions. Every shader that needs such a difference gets it here.
//
// A position far from the origin is a 32-bit float plus a small remainder, and the difference of two is
// (a - b) + (remainderA - remainderB). WGSL lets a compiler reorder that sum, and Metal's does: a remainder that is
// added to `a` first is rounded away. So each position is split into an integer cell of one metre and an offset
// within the cell, and integers are subtracted. The floats that come out are no larger than the distance plus a cell,
// so they can be summed in any order.

fn phalanxSubtractPositions(a: vec3f, b: vec3f) -> vec3f {
  // The offset is an integer too. As a float it would be `a - trunc(a)`, which puts `a` back in the sum.
  let stepsPerCell = 1073741824.0;
  let cells = vec3i(a) - vec3i(b);
  let steps = vec3i((a - trunc(a)) * stepsPerCell) - vec3i((b - trunc(b)) * stepsPerCell);
  // Beyond a million kilometres, the difference of two cells may not fit in an i32.
  return select(a - b, vec3f(cells) + vec3f(steps) / stepsPerCell, max(abs(a), abs(b)) < vec3f(1e9));
}
