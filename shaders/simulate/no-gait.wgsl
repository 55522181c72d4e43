// What steer.wgsl needs, for a crowd without a `locomotion` node.

fn beginSteering() -> Steering {
  return Steering(vec2f(0, 1), DEFAULT_TURN_RATE, DEFAULT_TURN_RATE, 1);
}

fn stepGait(motion: GroundMotion, steering: Steering) {}
