// In: the tree, which may be some steps old. Out: the nearest enemy of each member in one slice of its points.
// The points are in the order of space, so neighbouring invocations visit the same nodes.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let index = enemySearch.firstPoint + invocation.x;
  if (index >= enemySearch.endPoint) {
    return;
  }
  let own = treePoints[index];
  let enemy = findNearestEnemy(own, f32(ANY_RANGE)).member;
  if (enemy != NO_MEMBER && areLiveEnemies(own.member, enemy) && pairBirth(own.member, enemy) <= enemySearch.treeBirth) {
    foundEnemies[placeOfMember(own.member)] = enemy + 1;
  }
}
