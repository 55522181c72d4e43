// The crowd's time. Unlike frame.now, it does not wrap.
struct StackClock {
  seconds: u32,
  fraction: f32,
  // Counts poses, but not readback poses.
  pose: u32,
}

@group(0) @binding(0) var<uniform> stackClock: StackClock;
