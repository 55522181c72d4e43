// What a modifier knows of its character: time, world transform, level of detail and its row of inputs.

@group(0) @binding(0) var<storage, read> stackInputs: array<vec4u>;

// The table has only the vectors and the rows that the game has set. The rest reads as zero, which means "default".
fn inputVector(index: u32) -> vec4u {
  // Its first vector, its vectors per row, and its rows in all pages.
  let stored = stackData[INPUT_TABLE_AT];
  let column = index - stored.x;
  // Products, since Mesa 22 crashes on a select here. The first keeps the read within the buffer.
  let isStored = u32((column < stored.y) & (characterSlot() < stored.z));
  return stackInputs[(row * stored.y + column) * isStored] * isStored;
}

fn characterSlot() -> u32 {
  return visible.character - 1;
}

// Seconds since the last pose. It may be 0, or very large.
fn deltaTime() -> f32 {
  return frame.dt;
}

// How far through its cycle, from 0 to 1, something is that repeats this often a second. Exact after any time.
fn cyclePhase(frequency: f32) -> f32 {
  let turnsPerSecond = u32(fract(frequency) * 4294967040.0);
  return fract(f32(stackClock.seconds * turnsPerSecond) / 4294967296.0 + stackClock.fraction * frequency);
}

// How many times larger on screen the character is than where modifiers vanish. Huge without animation LOD.
fn lodHeadroom() -> f32 {
  let hasLod = visible.screenSize < FULL_SIZE && frame.minModifierSize > 0;
  return select(FULL_SIZE, visible.screenSize / max(frame.minModifierSize, 1e-9), hasLod);
}

// `maxCount` for a character that is large on screen, and down to 1 for a small character.
fn lodIterations(maxCount: u32) -> u32 {
  return max(u32(ceil(f32(maxCount) * saturate(lodHeadroom() / 8))), 1);
}

// The character's world transform: its model-to-world matrix, and the remainder of its position.
var<private> stackTransform: Affine;
var<private> stackRemainder: vec3f;

// For root modifiers. `height` is in world space.
fn liftCharacter(height: f32) {
  let offset = vec3f(0, height, 0);
  let start = positionOf(stackTransform);
  let end = start + offset;
  // Far from the origin the sum is rounded. The remainder takes only what that loses.
  stackRemainder += offset - phalanxSubtractPositions(end, start);
  stackTransform = withTranslation(stackTransform, end);
}

// From model to world space, without the position: that is too large to work with. See worldToModel.
fn characterAxes() -> Affine {
  let rows = stackTransform;
  return Affine(vec4f(rows[0].xyz, 0), vec4f(rows[1].xyz, 0), vec4f(rows[2].xyz, 0));
}

fn characterScale() -> f32 {
  return length(stackTransform[0].xyz) * handedness(characterAxes());
}

// A world point less the character's position. `remainder` is a finer part of the point, or zero.
fn offsetFromCharacter(point: vec3f, remainder: vec3f) -> vec3f {
  return phalanxSubtractPositions(point, positionOf(stackTransform)) + (remainder - stackRemainder);
}

fn worldToModelVector(v: vec3f) -> vec3f {
  let axes = characterAxes();
  let squaredScale = dot(axes[0], axes[0]);
  return (axes * v).xyz / select(1, squaredScale, squaredScale > 1e-20);
}

fn modelToWorldVector(v: vec3f) -> vec3f {
  return transformVector(characterAxes(), v);
}

fn worldToModel(point: vec3f) -> vec3f {
  return worldToModelVector(offsetFromCharacter(point, vec3f()));
}

fn modelToWorld(point: vec3f) -> vec3f {
  return positionOf(stackTransform) + (stackRemainder + modelToWorldVector(point));
}

// False for NaN and infinity, which comparisons cannot be trusted to find.
fn areFiniteBits(bits: vec4u) -> bool {
  return all((bits & vec4u(0x7f800000)) != vec4u(0x7f800000));
}
