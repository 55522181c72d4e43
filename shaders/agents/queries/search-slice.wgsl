// In: the tree, which may be some steps old. Out: the nearest enemy of each member in one slice of its points.
// The points are in the order of space, so neighbouring invocations visit the same nodes.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let index = enemySearch.firstPoint + invocation.x;
  if (index >= enemySearch.endPoint) {
    return;
  }
  let point = treePoints[index];
  let nearest = findNearestEnemy(point, f32(ANY_RANGE)).member;
  if (nearest == NO_MEMBER) {
    return;
  }
  let own = liveMember(point.member);
  let enemy = liveMember(nearest);
  if (areEnemyTeams(own.team, enemy.team) && pairBirth(own, enemy) <= enemySearch.treeBirth) {
    foundEnemies[own.place] = nearest + 1;
  }
}
