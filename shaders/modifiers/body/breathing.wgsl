// Rocks the chest back and forth, and counter-rotates the neck so that the gaze holds. An example of state.

struct Settings {
  chest: Joint,
  neck: Joint,
  // The body's right, in the space of each joint's parent.
  chestAxis: vec3f,
  neckAxis: vec3f,
}

struct Inputs {
  rate: f32,
  depth: f32,
}

fn modify() {
  // Each character starts at a phase of its own. The phase is then integrated, so that a new rate causes no jump.
  let start = cyclePhase(inputs.rate) + f32(characterSlot() * 0x9e3779b9) / 4294967296.0;
  let phase = fract(select(loadState(0).x + inputs.rate * min(deltaTime(), 1e6), start, isFresh));
  storeState(0, vec4f(phase));

  let angle = inputs.depth * sineCosine(2 * PI * phase).x;
  turnInParent(settings.chest, quatFromAxisAngle(settings.chestAxis, angle));
  if (settings.neck != NO_JOINT) {
    turnInParent(settings.neck, quatFromAxisAngle(settings.neckAxis, -angle));
  }
}
