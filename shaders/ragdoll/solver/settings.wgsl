// What src/ragdoll/solver/settings.ts packs, and the solver's units.
//
// The solver measures lengths in the ragdoll's size and masses in its whole mass. So its constants hold for any
// character in any world, and its matrices stay far from the limits of a float. Times are seconds.

struct BodyPhysics {
  mass: f32,
  // About any axis through the centre.
  inertia: f32,
  // Of the body and all below it, about its pivot, at rest.
  limbInertia: f32,
  // The first body is its own.
  parent: u32,
}

// See src/ragdoll/solver/chains.ts.
struct Chain {
  first: u32,
  last: u32,
  junction: u32,
  parentJunction: u32,
}

// Two bodies whose axes must stay a distance apart.
struct CollidingPair {
  first: u32,
  second: u32,
  // As a share of the sum of their radii.
  @size(8) distance: f32,
}

struct Settings {
  // World space.
  gravity: vec3f,
  friction: f32,
  // The longest distance within the ragdoll at rest, in model space.
  size: f32,
  colliderCount: u32,
  chainCount: u32,
  pairCount: u32,
  bodies: array<BodyPhysics, MAX_BODIES>,
  chains: array<Chain, MAX_BODIES>,
  pairs: array<CollidingPair, MAX_COLLIDING_PAIRS>,
  @align(16) ground: Ground,
}

// In sizes a second: of the centre of mass, and of a body that has just been struck. The latter also bounds its spin.
const MAX_SPEED = 60.0;
const MAX_BODY_SPEED = 2000.0;

// In place of the seconds for which a ragdoll has lain still.
const JUST_STRUCK = -1.0;

@group(0) @binding(0) var<uniform> settings: Settings;

// HEADER_ORIGIN and HEADER_REMAINDER.
var<private> origin: vec3f;
var<private> originRemainder: vec3f;
// The ragdoll's size in the world.
var<private> unit: f32;
var<private> bodyCount: u32;

// Call after beginRagdoll. Loops test the copy of the count: lavapipe 26 crashes on a uniform in their condition here.
fn beginUnits() {
  let header = loadHeader(HEADER_ORIGIN);
  origin = header.xyz;
  bodyCount = ragdollModel.bodyCount;
  originRemainder = loadHeader(HEADER_REMAINDER).xyz;
  unit = clamp(abs(header.w) * settings.size, 1e-9, 1e12);
}

// A world position, from the ragdoll's origin and in the world's units. The ground's shaders call this too.
fn offsetFromCharacter(point: vec3f, remainder: vec3f) -> vec3f {
  return phalanxSubtractPositions(point, origin) + (remainder - originRemainder);
}

fn areFiniteBits(bits: vec4u) -> bool {
  return all((bits & vec4u(0x7f800000)) != vec4u(0x7f800000));
}

// The factor, at most 1, that brings a vector within a length. The vector's square need not fit in a float.
fn shareWithin(v: vec3f, maxLength: f32) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-9));
  return min(maxLength / (largest * length(v / largest) + 1e-20), 1);
}

fn limitLength(v: vec3f, maxLength: f32) -> vec3f {
  return v * shareWithin(v, maxLength);
}
