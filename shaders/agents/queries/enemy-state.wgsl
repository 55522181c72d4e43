// The enemy that a member has in mind: the one in its reach, or else the nearest. The table is empty while nothing uses it.
struct EnemyState {
  enemy: u32,
  // `pairBirth` of the two, and in the low PHASE_BITS an ENEMY_ constant.
  birthAndPhase: u32,
}

@group(0) @binding(0) var<storage, read_write> enemyStates: array<EnemyState>;

const ENEMY_NONE = 0u;
const ENEMY_OUT_OF_REACH = 1u;
const ENEMY_IN_REACH = 2u;
// In reach, and the CPU has been told.
const ENEMY_REPORTED = 3u;
const PHASE_BITS = 2u;

// Metres between two bodies. A member with less reach, or none, still stops at an enemy that is this close.
const MIN_REACH = 0.1;

fn enemyPhase(state: EnemyState) -> u32 {
  return extractBits(state.birthAndPhase, 0, PHASE_BITS);
}

fn inPhase(state: EnemyState, phase: u32) -> EnemyState {
  return EnemyState(state.enemy, insertBits(state.birthAndPhase, phase, 0, PHASE_BITS));
}
