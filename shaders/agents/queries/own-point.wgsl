// This invocation's character as the tree holds it.

fn ownPoint() -> TreePoint {
  let position = memberPosition();
  let isMember = (isSimulated() || isAlive(row)) && attachmentOf(row).socket == 0 && !hasFallen(agents[row]);
  let team = select(NEUTRAL_TEAM, extractBits(agents[row].flags, TEAM_SHIFT, TEAM_BITS), isMember);
  return TreePoint(position.x, position.y, position.z, ownMember(), team);
}

// Its index among all the slots of the space.
fn ownPointIndex() -> u32 {
  return ownPlace() - MAX_GROUPS;
}
