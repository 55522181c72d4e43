// In: each member's enemy, and the bodies. Out: a point to look at, in the buffer of a modifier's targets.
struct Look {
  // Metres.
  range: f32,
  // The target is above the enemy's feet by `height` metres, and by `modelHeight` times the looker's scale.
  height: f32,
  modelHeight: f32,
}

@group(0) @binding(0) var<uniform> look: Look;
// By slot: the bits of world xyz, or NO_TARGET.
@group(0) @binding(1) var<storage, read_write> lookTargets: array<u32>;

fn lookTarget() -> vec3u {
  let state = enemyStates[row];
  if (enemyPhase(state) == ENEMY_NONE) {
    return vec3u(NO_TARGET);
  }
  let own = bodies[places[ownPlace()]];
  let other = bodies[bodyIndexOf(state.enemy)];
  let offset = vec3f(offsetBetween(own.position, other.position), heightBetween(own, other)).xzy;
  let height = look.height + look.modelHeight * abs(transforms[row].scale);
  let point = vec3f(memberPosition()) / f32(FIXED_PER_METRE) + offset + vec3f(0, height, 0);
  return select(vec3u(NO_TARGET), bitcast<vec3u>(point), length(offset) <= look.range);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let bits = lookTarget();
  let at = (characterPage.first + row) * 3;
  lookTargets[at] = bits.x;
  lookTargets[at + 1] = bits.y;
  lookTargets[at + 2] = bits.z;
}
