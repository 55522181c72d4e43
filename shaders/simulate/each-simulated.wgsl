// For a kernel of a simulation system, with an invocation per character. `frame.dt` is the length of this update.
struct System {
  owner: u32,
}

@group(0) @binding(0) var<uniform> system: System;

// Call first. False unless this invocation has a character that the system owns.
fn beginSimulated(invocation: u32) -> bool {
  if (!beginRow(invocation)) {
    return false;
  }
  return simulatedTransforms[row].owner == system.owner;
}

// `offset` is in world space.
fn movedBy(transform: SimulatedTransform, offset: vec3f) -> SimulatedTransform {
  var moved = transform;
  let distance = transform.remainder + offset;
  moved.position = transform.position + distance;
  moved.remainder = distance - phalanxSubtractPositions(moved.position, transform.position);
  return moved;
}

// Splits the seconds since a stamp into those before this update, and those in it.
fn splitSecondsSince(stamp: u32) -> vec2f {
  let age = max(secondsSince(stamp), 0);
  return vec2f(max(age - frame.dt, 0), min(age, frame.dt));
}
