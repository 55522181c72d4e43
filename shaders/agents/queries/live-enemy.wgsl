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

fn placeOfMember(member: u32) -> u32 {
  return places[member >> SLOT_BITS] + extractBits(member, 0, SLOT_BITS);
}

// The member's crowd may have shrunk or gone, and the words of `places` may then be those of another.
fn hasBody(member: u32) -> bool {
  let place = placeOfMember(member);
  return place < enemySearch.endPlace && places[place] != NO_BODY && bodies[places[place]].member == member;
}

fn teamOfMember(member: u32) -> u32 {
  return extractBits(bodies[bodyIndexOf(member)].flags, TEAM_SHIFT, TEAM_BITS);
}

fn areLiveEnemies(first: u32, second: u32) -> bool {
  return hasBody(first) && hasBody(second) && areEnemyTeams(teamOfMember(first), teamOfMember(second));
}

// It changes when another character takes either slot.
fn pairBirth(first: u32, second: u32) -> u32 {
  return max(births[placeOfMember(first)], births[placeOfMember(second)]);
}
