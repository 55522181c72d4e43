// In place of state.wgsl where a set-up asks for no state, so that the same shader serves with and without.
const isFresh = true;

fn dropState() {}

fn loadState(index: u32) -> vec4f {
  return vec4f();
}

fn storeState(index: u32, value: vec4f) {}
