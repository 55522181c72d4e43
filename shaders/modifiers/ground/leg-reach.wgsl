// In: an animated leg, and where the lock wants its foot. Out: how much of that the leg allows, without a straight knee.
// Lengths in these constants are in hip heights.

// Past these limits a held foot slides or pivots. The drop is that of the pelvis, to keep the foot in reach.
const MAX_OFFSET = 0.5;
const MAX_TWIST = 0.85;
const MAX_DROP = 0.1;
// Between these yaw rates, in radians per second, the offset's limit shrinks to SPINNING_OFFSET. No steps keep up with
// such a turn, and feet that stayed would cross the legs.
const SPINNING_RATES = vec2f(2, 3.5);
const SPINNING_OFFSET = 0.15;
// The lock straightens no leg beyond this share of its length, unless the clip does.
const MAX_EXTENSION = 0.98;
// The share of its length over which a leg eases into that limit. A knee that is nearly straight snaps at the least
// change of length.
const SOFT_EXTENSION = 0.04;

// Model space.
struct Reach {
  // Of the foot, from where it is animated.
  offset: vec3f,
  // The longest that the leg may be.
  maxSpan: f32,
  // The pelvis drops until the ankle is no farther than this from the hip.
  pelvisSpan: f32,
}

fn offsetLimit() -> f32 {
  return mix(MAX_OFFSET, SPINNING_OFFSET, ramp(abs(bodyYawRate), SPINNING_RATES.x, SPINNING_RATES.y));
}

fn spanLimit(animated: AnimatedLeg) -> f32 {
  return max(distance(animated.hip, animated.ankle), MAX_EXTENSION * (animated.bones.x + animated.bones.y));
}

fn limitCorrection(correction: vec3f, maxOffset: f32, animated: AnimatedLeg) -> vec3f {
  let span = spanLimit(animated) / settings.hipHeight;
  let depth = max(abs(animated.hip.y - animated.ankle.y) / settings.hipHeight - MAX_DROP, 0);
  let fromHip = toLevel(flatten(animated.ankle - animated.hip, UP));
  let radius = max(sqrt(max(span * span - depth * depth, 0)), length(fromHip));
  let offset = limitLength(fromHip + limitLength(correction.xy, maxOffset), radius) - fromHip;
  return vec3f(offset, clamp(correction.z, -MAX_TWIST, MAX_TWIST));
}

// Where the leg is too short for `offset`, the pelvis drops for a foot that bears weight, and any other foot rises.
// So the body does not dip at the end of every step.
fn reachFor(animated: AnimatedLeg, offset: vec3f, load: f32) -> Reach {
  let toHip = animated.hip - animated.ankle - offset;
  let wanted = length(toHip);
  let limit = spanLimit(animated);
  let zone = min(limit - distance(animated.hip, animated.ankle), SOFT_EXTENSION * limit);
  let maxSpan = limit - zone * exp(-clamp((wanted - limit + zone) / max(zone, TINY), 0, 30));

  let excess = max(wanted - maxSpan, 0);
  let rise = worldUp * (1 - load) * excess * wanted / max(max(toHip.y, wanted / 2), TINY);
  return Reach(offset + rise, maxSpan, max(maxSpan, distance(toHip, rise) - load * excess));
}

// Limb.bend, as the clip last bent this knee. Where the lock shortens a leg that the clip holds straight, the rest
// pose's direction may be another, and the knee would jump to it.
fn learnBend(limb: Limb, animated: AnimatedLeg, last: vec3f) -> vec3f {
  let thigh = normalizeOr(animated.knee - animated.hip, vec3f());
  let bend = flatten(normalizeOr(animated.knee - animated.ankle, vec3f()), thigh);
  let learned = normalizeOr(untransformVector(parentMatrix(limb.middle), bend), limb.bend);
  return select(select(limb.bend, last, hasHistory), learned, length(bend) > 2 * NEARLY_STRAIGHT);
}
