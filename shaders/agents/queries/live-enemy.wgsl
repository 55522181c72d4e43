// Tells whether two members of an earlier step are still there, and still enemies.
struct EnemySearch {
  // The points of the tree that this step searches for.
  firstPoint: u32,
  endPoint: u32,
  // The latest birth when the tree was built.
  treeBirth: u32,
  // The end of the words of `places` that this step has written.
  endPlace: u32,
}

@group(0) @binding(0) var<uniform> enemySearch: EnemySearch;
// Indexed like `places`. A character that takes a slot gets a higher number than any before it.
@group(0) @binding(1) var<storage, read> births: array<u32>;
// Indexed like `places`: the enemy that this step's search has found, plus 1. 0 if there is no news.
@group(0) @binding(2) var<storage, read_write> foundEnemies: array<u32>;

// What is at a member's name in this step.
struct LiveMember {
  // Its index in `places`.
  place: u32,
  // Its index in `bodies`, unless it is gone.
  body: u32,
  // NEUTRAL_TEAM if it is gone.
  team: u32,
  birth: u32,
}

// The member's crowd may have shrunk or gone, and its words of `places` may then be unused, or those of another.
fn liveMember(member: u32) -> LiveMember {
  let wanted = places[member >> SLOT_BITS] + extractBits(member, 0, SLOT_BITS);
  let place = clamp(wanted, MAX_GROUPS, enemySearch.endPlace - 1);
  let index = places[place];
  let body = select(index, 0, index == NO_BODY);
  let isThere = index != NO_BODY && bodies[body].member == member;
  let team = select(NEUTRAL_TEAM, extractBits(bodies[body].flags, TEAM_SHIFT, TEAM_BITS), isThere);
  return LiveMember(place, body, team, births[place]);
}

// It changes when another character takes either slot.
fn pairBirth(first: LiveMember, second: LiveMember) -> u32 {
  return max(first.birth, second.birth);
}
