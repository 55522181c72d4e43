// In: the user's colliders. Out: a body's contacts with them.

// A box with rounded edges. A sphere is a box of no size, and a capsule a box that has only a height.
struct Collider {
  // World space.
  center: vec3f,
  // Nothing of it is farther from the centre.
  reach: f32,
  remainder: vec3f,
  radius: f32,
  rotation: vec4f,
  halfSize: vec3f,
}

@group(0) @binding(0) var<storage, read> colliders: array<Collider>;

const MAX_NEAR_COLLIDERS = 32u;
const COLLIDER_BISECTIONS = 8u;

// Those that the ragdoll may reach in this step.
var<private> nearColliders: array<u32, MAX_NEAR_COLLIDERS>;
var<private> nearColliderCount: u32;

// The direction out of a box, and the distance from it, which is negative inside. In the box's space.
fn awayFromBox(point: vec3f, halfSize: vec3f) -> vec4f {
  let beyond = abs(point) - halfSize;
  let largest = max(beyond.x, max(beyond.y, beyond.z));
  let outside = max(beyond, vec3f());
  let face = select(select(vec3f(0, 0, 1), vec3f(1, 0, 0), beyond.x == largest), vec3f(0, 1, 0), beyond.y == largest);
  let direction = normalizeOr(outside, face) * select(vec3f(1), vec3f(-1), point < vec3f());
  return vec4f(direction, length(outside) + min(largest, 0));
}

fn toColliderSpace(collider: Collider, point: vec3f) -> vec3f {
  let center = offsetFromCharacter(collider.center, collider.remainder) / unit;
  return quatRotate(quatInverse(collider.rotation), point - center);
}

// Lists the colliders that come within `reach` of a point. Of too many, the nearest are kept.
fn findNearColliders(point: vec3f, reach: f32) {
  var distances: array<f32, MAX_NEAR_COLLIDERS>;
  let inWorld = origin + point * unit;
  // The first test leaves out the remainders.
  let worldReach = reach * unit + 1e-6 * length(origin);
  nearColliderCount = 0;
  for (var index = 0u; index < settings.colliderCount; index++) {
    if (any(abs(colliders[index].center - inWorld) > vec3f(colliders[index].reach + worldReach))) {
      continue;
    }
    let collider = colliders[index];
    let distance = awayFromBox(toColliderSpace(collider, point), collider.halfSize / unit).w - collider.radius / unit;
    if (distance > reach) {
      continue;
    }
    var place = nearColliderCount;
    if (place < MAX_NEAR_COLLIDERS) {
      nearColliderCount++;
    } else {
      var farthest = distance;
      for (var near = 0u; near < MAX_NEAR_COLLIDERS; near++) {
        place = select(place, near, distances[near] > farthest);
        farthest = max(farthest, distances[near]);
      }
    }
    if (place < MAX_NEAR_COLLIDERS) {
      nearColliders[place] = index;
      distances[place] = distance;
    }
  }
}

// Where an axis comes nearest to a box, from -1 to 1. The distance from a box is convex, so its slope leads there.
fn nearestAlongAxis(center: vec3f, halfAxis: vec3f, halfSize: vec3f) -> f32 {
  var along = 0.0;
  var stride = 0.5;
  for (var i = 0u; i < COLLIDER_BISECTIONS; i++) {
    along -= stride * sign(dot(awayFromBox(center + halfAxis * along, halfSize).xyz, halfAxis));
    stride /= 2;
  }
  return along;
}

// A collider may touch both caps, and the shaft between them.
fn findColliderContacts(body: u32, collider: Collider) {
  let capsule = capsuleOf(body);
  let center = toColliderSpace(collider, capsule.center);
  let halfAxis = quatRotate(quatInverse(collider.rotation), capsule.halfAxis);
  let halfSize = collider.halfSize / unit;
  let radii = collider.radius / unit + capsule.radius;
  if (awayFromBox(center, halfSize).w > length(halfAxis) + radii + contactMargin) {
    return;
  }
  let nearest = nearestAlongAxis(center, halfAxis, halfSize);
  for (var index = 0u; index < select(2u, 3u, abs(nearest) < 0.99); index++) {
    let along = select(f32(index) * 2 - 1, nearest, index == 2);
    let away = awayFromBox(center + halfAxis * along, halfSize);
    let normal = normalizeOr(flatten(away.xyz, normalizeOr(halfAxis, vec3f()) * f32(index == 2)), away.xyz);
    offerContact(body, capsule, along, quatRotate(collider.rotation, normal), away.w - radii);
  }
}
