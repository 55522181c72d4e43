// In: chains of joints. Out: their rotations, swung by inertia, gravity, wind and colliders.
//
// Tails move by Verlet steps on a fixed clock of ticks. A frame that falls between two ticks also predicts the
// next tick, without storing it, and interpolates. So the result has no lag and does not depend on the frame rate.
// Everything is in "spring space", which has the world's axes, the character's origin and the model's units.

struct Settings {
  // World space, per second.
  crowdWind: vec3f,
  gusts: f32,
  maxSteps: f32,
  teleportDistance: f32,
}

struct Inputs {
  wind: vec3f,
}

// Unbranched. Each link is the child of the previous link.
struct Chain {
  parent: Joint,
  firstLink: u32,
  endLink: u32,
  // The chain's offset in the state, which holds the parent's matrix at the last tick, then the centre's matrix.
  at: u32,
  center: Joint,
  firstContact: u32,
  endContact: u32,
  // Colliders below this index must be updated before the chain moves.
  endCollider: u32,
}

// Forces are distances per step.
struct Link {
  joint: Joint,
  // The child that the link points at. With NO_JOINT the link points at `tail`, in the joint's space.
  child: Joint,
  stiffness: f32,
  damping: f32,
  gravity: vec3f,
  radius: f32,
  tail: vec3f,
  // The cosine of half the widest swing.
  minCosine: f32,
}

// Where this frame lies among the ticks.
struct Ticks {
  // From the last stored tick to now, in steps.
  span: f32,
  // Whole steps dropped from the start of a long frame, whole steps to take, and the fraction of a step left over.
  skipped: f32,
  steps: f32,
  leftover: f32,
}

const STEPS_PER_SECOND = 60.0;
// A frame this near to a tick, in steps, counts as on the tick.
const TICK_TOLERANCE = 0.02;
// The state starts with the character's position and scale, then its position's remainder and Ticks.leftover.
const LINKS_AT = 2u;

var<private> ticks: Ticks;
// True after a spawn or a teleport: the stored tails are not used.
var<private> isReset: bool;
var<private> modelToSpring: Affine;
var<private> worldScale: f32;
// Spring space, per step.
var<private> wind: vec3f;
// The previous link's matrix as it would be with the swings of the previous tick.
var<private> unswung: Affine;

fn modify() {
  let drift = beginSprings();
  var parent = NO_JOINT;
  var anchor = modelToSpring;
  var collider = 0u;
  var index = 0u;
  loop {
    let chain = loadChain(index);
    if (chain.parent != parent) {
      parent = chain.parent;
      anchor = springMatrix(parent);
    }
    // From the last pose's spring space to this one's, for a point at rest in the world or in the centre's space.
    var fromPrevious = Affine(vec4f(1, 0, 0, drift.x), vec4f(0, 1, 0, drift.y), vec4f(0, 0, 1, drift.z));
    if (HAS_CENTERS && chain.center != NO_JOINT) {
      let center = springMatrix(chain.center);
      fromPrevious = motionBetween(loadMatrix(chain.at + 3), center);
      storeMatrix(chain.at + 3, center);
    }
    for (; HAS_COLLIDERS && collider < chain.endCollider; collider++) {
      updateCollider(collider, fromPrevious);
    }
    swingChain(chain, anchor, fromPrevious);
    index++;
    if (index >= chainCount()) {
      break;
    }
  }
}

// Sets the private variables above. Returns where the character was in the last pose, in spring space.
fn beginSprings() -> vec3f {
  let previous = loadState(0);
  let previousRemainder = loadState(1);
  let scale = abs(characterScale());
  worldScale = select(1, scale, scale > 1e-10);
  modelToSpring = characterAxes() * (1 / worldScale);

  let elapsed = min(deltaTime() * STEPS_PER_SECOND, 1e6);
  let drift = offsetFromCharacter(previous.xyz, previousRemainder.xyz) / worldScale;
  let hasJumped = any(abs(drift) > vec3f(settings.teleportDistance * max(elapsed, 1)));
  isReset = isFresh || hasJumped || previous.w <= 1e-10;

  var span = elapsed + select(previousRemainder.w, 0, isReset);
  span = select(span, round(span), span > 0.5 && abs(span - round(span)) < TICK_TOLERANCE);
  let steps = min(floor(span), settings.maxSteps);
  ticks = Ticks(span, floor(span) - steps, steps, fract(span));

  storeState(0, vec4f(positionOf(stackTransform), scale));
  storeState(1, vec4f(stackRemainder, ticks.leftover));
  wind = (settings.crowdWind + inputs.wind) * (gustFactor() / (worldScale * STEPS_PER_SECOND));
  return select(drift, vec3f(), isReset);
}

// The sum of two waves of unrelated frequencies, with a phase for each character.
fn gustFactor() -> f32 {
  let offset = f32((characterSlot() * 40503) & 0xffff) / 0x10000;
  let waves = abs(fract(vec2f(cyclePhase(0.31), cyclePhase(0.83)) + offset * vec2f(1, 3)) * 2 - 1);
  return 1 + settings.gusts * dot(waves * waves * (3 - 2 * waves) - 0.5, vec2f(1.3, 0.7));
}

fn swingChain(chain: Chain, anchorNow: Affine, fromPrevious: Affine) {
  var anchor = anchorNow;
  if (!isReset) {
    anchor = affineMultiply(fromPrevious, loadMatrix(chain.at));
  }
  // Through the steps that are dropped, the chain moves rigidly with its parent.
  var firstFromPrevious = fromPrevious;
  if (ticks.skipped > 0) {
    let later = mixMatrices(anchor, anchorNow, ticks.skipped / ticks.span);
    firstFromPrevious = affineMultiply(motionBetween(anchor, later), fromPrevious);
  }
  let lastTick = select(ticks.steps, ticks.steps + 1, ticks.leftover > 0 || ticks.steps == 0);
  var tick = 1.0;
  loop {
    let before = select(ticks.skipped + tick - 1, 0, tick == 1);
    // The fraction of the way from the previous tick to the present pose. Above 1 for a prediction.
    let share = (ticks.skipped + tick - before) / max(ticks.span - before, TICK_TOLERANCE);
    var parent = mixMatrices(anchor, anchorNow, share);
    if (tick <= ticks.steps) {
      anchor = parent;
    }
    unswung = parent;
    var link = chain.firstLink;
    loop {
      parent = stepLink(chain, link, parent, firstFromPrevious, tick, share, tick == lastTick);
      link++;
      if (link >= chain.endLink) {
        break;
      }
    }
    tick += 1;
    if (tick > lastTick) {
      break;
    }
  }
  storeMatrix(chain.at, anchor);
}

// One Verlet step. Returns the link's matrix at that tick. A link's state is three vectors: its tail, its tail one
// tick earlier, and its animated rotation. Their w components hold its swing.
fn stepLink(chain: Chain, index: u32, parent: Affine, fromPrevious: Affine, tick: f32, share: f32, isLast: bool) -> Affine {
  let link = loadLink(index);
  let at = LINKS_AT + index * 3;
  let isFirst = tick == 1;
  let isNew = isFirst & isReset;
  let isKept = tick <= ticks.steps;
  let kept = mat3x4f(loadState(at), loadState(at + 1), loadState(at + 2));

  var targetRotation: vec4f;
  var rotation: vec4f;
  var keptRotation: vec4f;
  if (IS_VRM) {
    targetRotation = restLocalRotation(link.joint);
    rotation = targetRotation;
  } else {
    targetRotation = localRotation(link.joint);
    keptRotation = select(unpackRotation(kept[2].xyz), targetRotation, isNew);
    let nearer = select(keptRotation, -keptRotation, dot(keptRotation, targetRotation) < 0);
    rotation = quatNormalize(mix(nearer, targetRotation, share));
  }
  let translation = localTranslation(link.joint);
  let scale = localScale(link.joint);
  var localTail = link.tail;
  if (link.child != NO_JOINT) {
    localTail = localTranslation(link.child);
  }
  let axis = localTail * scale;
  let lastSwing = select(vec3f(kept[0].w, kept[1].w, kept[2].w), vec3f(), isNew);

  let head = transformPoint(parent, translation);
  let bone = transformVector(parent, quatRotate(rotation, axis));
  var boneLength = length(bone);
  if (IS_VRM) {
    // three-vrm measures from the joint, which has swung with its parents, to a child that has not yet.
    let lastRotation = quatMultiply(rotation, unpackRotation(lastSwing));
    unswung = affineMultiply(unswung, affineFromParts(translation, lastRotation, scale));
    boneLength = select(distance(transformPoint(unswung, localTail), head), boneLength, link.child == NO_JOINT);
  }
  let direction = normalizeOr(bone, vec3f());
  let tail = select(select(kept[0].xyz, transformPoint(fromPrevious, kept[0].xyz), isFirst), head + bone, isNew);
  let previous = select(select(kept[1].xyz, transformPoint(fromPrevious, kept[1].xyz), isFirst), tail, isNew);

  let moved = tail + mix(tail - previous, wind, link.damping) + direction * link.stiffness + link.gravity;
  var reach = normalizeOr(moved - head, direction) * boneLength;
  for (var contact = chain.firstContact; HAS_COLLIDERS && contact < chain.endContact; contact++) {
    let push = pushOut(loadContact(contact), tick - ticks.steps, head + reach, link.radius, reach);
    reach = normalizeOr(reach + push, direction) * boneLength;
  }

  var swing = quatBetween(axis, quatRotate(quatInverse(rotation), untransformVector(parent, reach)));
  if (HAS_LIMITS && swing.w < link.minCosine) {
    let sine = sqrt(1 - link.minCosine * link.minCosine);
    swing = vec4f(normalizeOr(swing.xyz, vec3f()) * sine, link.minCosine);
    reach = transformVector(parent, quatRotate(quatMultiply(rotation, swing), axis));
  }

  let keptSwing = select(lastSwing, swing.xyz, isKept);
  if (isKept | isFirst) {
    storeState(at, vec4f(select(tail, head + reach, isKept), keptSwing.x));
    storeState(at + 1, vec4f(select(previous, tail, isKept), keptSwing.y));
    storeState(at + 2, vec4f(packRotation(select(keptRotation, rotation, isKept)), keptSwing.z));
  }
  if (isLast) {
    let shown = mix(unpackRotation(keptSwing), swing, ticks.leftover);
    setLocalRotation(link.joint, quatNormalize(quatMultiply(targetRotation, shown)));
  }
  return affineMultiply(parent, affineFromParts(translation, quatMultiply(rotation, swing), scale));
}

fn packRotation(q: vec4f) -> vec3f {
  return select(q.xyz, -q.xyz, q.w < 0);
}

fn unpackRotation(xyz: vec3f) -> vec4f {
  return vec4f(xyz, sqrt(max(1 - dot(xyz, xyz), 0)));
}

fn springMatrix(joint: Joint) -> Affine {
  return affineMultiply(modelToSpring, modelMatrix(joint));
}

fn mixMatrices(a: Affine, b: Affine, share: f32) -> Affine {
  return a + (b - a) * share;
}

// Transforms a point that is fixed in the space `before` to the same point in the space `after`.
fn motionBetween(before: Affine, after: Affine) -> Affine {
  let inverse = transpose(mat4x3f(
    untransformVector(before, vec3f(1, 0, 0)),
    untransformVector(before, vec3f(0, 1, 0)),
    untransformVector(before, vec3f(0, 0, 1)),
    untransformPoint(before, vec3f()),
  ));
  return affineMultiply(after, inverse);
}

fn loadMatrix(at: u32) -> Affine {
  return Affine(loadState(at), loadState(at + 1), loadState(at + 2));
}

fn storeMatrix(at: u32, matrix: Affine) {
  storeState(at, matrix[0]);
  storeState(at + 1, matrix[1]);
  storeState(at + 2, matrix[2]);
}
