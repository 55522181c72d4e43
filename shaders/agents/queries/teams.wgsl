fn areEnemyTeams(first: u32, second: u32) -> bool {
  return first != second && first != NEUTRAL_TEAM && second != NEUTRAL_TEAM;
}
