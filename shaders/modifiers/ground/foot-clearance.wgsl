// In: a foot under the lock. Out: how far it is raised, so that it neither sinks into the floor nor slides along it.
// Feet in a blend do both. Lengths are in hip heights, and speeds in hip heights per second.

// A free foot is this far above the floor, or less between these two speeds over the ground.
const CLEARANCE = 0.04;
const CLEARING_SPEEDS = vec2f(0.05, 0.4);
// The height of a step that the clip does not have.
const STEP_HEIGHT = 0.06;
// The deepest sole that is raised out of the floor: any, and one in a stride. Clips of jumps and falls go deeper on purpose.
const MAX_SOLE_DEPTHS = vec2f(0.08, 0.25);
const MAX_RAISING_SPEED = 1.5;
const MAX_LOWERING_SPEED = 0.45;
// A foot that bears no weight may be lowered again by this much, so as not to fold the leg. See heightOverCeiling.
const SPARE_HEIGHT = 0.3;

// The next value of LockState.raise. `speed` is that of the pivot over the ground.
fn raiseFoot(state: LockState, animated: AnimatedLeg, contact: Contact, speed: f32) -> f32 {
  // A foot that is only carried along, as on skates, stays on the floor.
  let isInSwing = (state.mode != HELD) & (contact.isAnimated | (state.timeLeft > 0));
  let clearance = select(0, stance.hover + CLEARANCE * ramp(speed, CLEARING_SPEEDS.x, CLEARING_SPEEDS.y), isInSwing);
  let lift = animated.lift / settings.hipHeight;
  let isInStride = contact.isAnimated & (length(contact.travel) > MIN_BODY_SPEED);
  let maxDepth = select(MAX_SOLE_DEPTHS.x, MAX_SOLE_DEPTHS.y, isInStride);
  let share = select(0, ramp(-lift, 1.5 * maxDepth, maxDepth), contact.isStanding);
  let wanted = share * max(clearance - lift, arcRise(state, animated) + max(-lift, 0));
  return clamp(wanted, state.raise - MAX_LOWERING_SPEED * elapsed, state.raise + MAX_RAISING_SPEED * elapsed);
}

// How far a released foot is raised to follow its arc.
fn arcRise(state: LockState, animated: AnimatedLeg) -> f32 {
  let progress = state.timeLeft / RELEASE_SECONDS;
  let hump = saturate(4 * progress * (1 - progress));
  return max(state.arc * hump * sqrt(hump) - max(animated.lift / settings.hipHeight - stance.hover, 0), 0);
}
