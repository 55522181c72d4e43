// Points and rotations that a character is given. src/modifiers/stack/target-code.ts writes them.

// The user's buffer of targets, by slot, or a stub.
@group(0) @binding(0) var<storage, read> stackTargets: array<u32>;

// In model space, unless `isLocal`.
struct Target {
  position: vec3f,
  isSet: bool,
  isLocal: bool,
}

struct RotationTarget {
  rotation: vec4f,
  isSet: bool,
  isLocal: bool,
}

struct TargetCode {
  value: vec4f,
  space: u32,
  // The rest of the last word: a joint, or the remainder of a world position.
  extra: u32,
}

// The character's own target, or else the one in the user's buffer, or else the modifier's.
fn targetCode(index: u32, isRotation: bool) -> TargetCode {
  if (index >= USED_TARGET_COUNT) {
    return TargetCode(vec4f(), SPACE_NONE, 0);
  }
  var bits = inputVector(1 + index);
  let isOwn = (bits.w & SPACE_MASK) != SPACE_NONE;
  bits = select(stackData[TARGETS_AT + index * 2], bits, isOwn);
  var code = TargetCode(bitcast<vec4f>(bits), bits.w & SPACE_MASK, bits.w >> SPACE_BITS);

  // Stride and offset in words, and space.
  let source = stackData[TARGETS_AT + index * 2 + 1];
  if (HAS_TARGET_BUFFER && !isOwn && source.z != SPACE_NONE) {
    let at = characterSlot() * source.x + source.y;
    let last = at + select(2u, 3u, isRotation);
    // WGSL lets a read past the end stop the invocation.
    let words = min(vec4u(at, at + 1, at + 2, last), vec4u(arrayLength(&stackTargets) - 1));
    bits = vec4u(stackTargets[words.x], stackTargets[words.y], stackTargets[words.z], stackTargets[words.w]);
    let isValid = last < arrayLength(&stackTargets) && areFiniteBits(bits);
    code = TargetCode(bitcast<vec4f>(select(vec4u(), bits, isValid)), select(SPACE_NONE, source.z, isValid), 0);
  }
  return code;
}

// Shortens a vector, in its own direction, so that products of such stay finite.
fn withinRange(v: vec3f, limit: f32) -> vec3f {
  let safe = clamp(v, vec3f(-1e30), vec3f(1e30));
  return safe * (limit / max(max(max(abs(safe.x), abs(safe.y)), abs(safe.z)), limit));
}

fn readTarget(index: u32) -> Target {
  let code = targetCode(index, false);
  let given = clamp(code.value.xyz, vec3f(-1e24), vec3f(1e24));
  let steps = vec3i(vec3u(code.extra) << (vec3u(32) - vec3u(1, 2, 3) * REMAINDER_BITS)) >> vec3u(32 - REMAINDER_BITS);
  let remainder = given * (vec3f(steps) / f32(REMAINDER_STEPS) / 16777216);
  var position = select(given, worldToModelVector(offsetFromCharacter(given, remainder)), code.space == SPACE_WORLD);
  if (FOLLOWS_JOINTS && code.space == SPACE_JOINT) {
    position = transformPoint(modelMatrix(code.extra), given);
  }
  return Target(withinRange(position, 1e5 * frame.size), code.space != SPACE_NONE, code.space == SPACE_LOCAL);
}

fn readRotation(index: u32) -> RotationTarget {
  let code = targetCode(index, true);
  let given = clamp(code.value, vec4f(-1e9), vec4f(1e9));
  var rotation = quatNormalize(given);
  if (code.space == SPACE_WORLD) {
    rotation = quatMultiply(quatInverse(rotationOf(characterAxes())), rotation);
  }
  if (FOLLOWS_JOINTS && code.space == SPACE_JOINT) {
    rotation = rotationOf(modelMatrix(code.extra));
  }
  let isSet = code.space == SPACE_JOINT || (code.space != SPACE_NONE && dot(given, given) > TINY);
  return RotationTarget(rotation, isSet, code.space == SPACE_LOCAL);
}
