// In: the points, and the levels of the tree that are done. Out: the next few levels, a subtree for each invocation.
struct Subtrees {
  // A power of two, and so also the root of the first.
  count: u32,
  levels: u32,
}

@group(0) @binding(0) var<uniform> subtrees: Subtrees;
@group(0) @binding(1) var<storage, read> treePoints: array<TreePoint>;
@group(0) @binding(2) var<storage, read_write> treeNodes: array<TreeNode>;

fn leafNode(leaf: u32) -> TreeNode {
  var node = emptyNode();
  for (var at = leaf * LEAF_SIZE; at < min((leaf + 1) * LEAF_SIZE, tree.pointCount); at++) {
    let point = treePoints[at];
    if (point.team != NEUTRAL_TEAM) {
      node = joinNodes(node, TreeNode(positionOfPoint(point), point.team, positionOfPoint(point), point.member));
    }
  }
  return node;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= subtrees.count) {
    return;
  }
  let root = subtrees.count + invocation.x;
  for (var level = subtrees.levels; level > 0; level--) {
    for (var node = root << (level - 1); node < (root + 1) << (level - 1); node++) {
      if (node >= tree.leafCount) {
        treeNodes[node] = leafNode(node - tree.leafCount);
      } else {
        treeNodes[node] = joinNodes(treeNodes[node * 2], treeNodes[node * 2 + 1]);
      }
    }
  }
}
