// A binary tree of boxes over all members that are not neutral. Its leaves are runs of members along a Hilbert curve, so it
// suits any spread of them. Node 1 is the root, and node n has the children 2n and 2n + 1.
// Positions are in fixed-point world space.
struct Tree {
  // One for each slot of the space. A free slot or an attached character counts as neutral, and those are sorted last.
  pointCount: u32,
  // A power of two, and so also the node of the first leaf.
  leafCount: u32,
}

struct TreePoint {
  x: i32,
  y: i32,
  z: i32,
  member: u32,
  team: u32,
}

struct TreeNode {
  low: vec3i,
  // That of all its members, or MIXED_TEAMS. NEUTRAL_TEAM if it has no members.
  team: u32,
  high: vec3i,
  lowestMember: u32,
}

const MIXED_TEAMS = NEUTRAL_TEAM + 1;
const NO_MEMBER = 0xffffffffu;

@group(0) @binding(0) var<uniform> tree: Tree;

fn emptyNode() -> TreeNode {
  return TreeNode(vec3i(0x7fffffff), NEUTRAL_TEAM, vec3i(-0x7fffffff), NO_MEMBER);
}

fn joinNodes(a: TreeNode, b: TreeNode) -> TreeNode {
  var team = select(MIXED_TEAMS, a.team, a.team == b.team || b.team == NEUTRAL_TEAM);
  team = select(team, b.team, a.team == NEUTRAL_TEAM);
  return TreeNode(min(a.low, b.low), team, max(a.high, b.high), min(a.lowestMember, b.lowestMember));
}

fn positionOfPoint(point: TreePoint) -> vec3i {
  return vec3i(point.x, point.y, point.z);
}
