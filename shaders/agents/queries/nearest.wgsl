// Searches the tree for the nearest member of another team: depth first, the nearer child first, with no stack.
@group(0) @binding(0) var<storage, read> treePoints: array<TreePoint>;
@group(0) @binding(1) var<storage, read> treeNodes: array<TreeNode>;

// Bounds the cost where very many enemies are almost equally near, as at the centre of a ring of them.
const MAX_VISITS = 384u;
// Beyond any squared distance in fixed point.
const UNREACHABLE = 1e30;

struct Nearest {
  // In fixed-point units.
  squaredDistance: f32,
  member: u32,
}

fn isNearer(a: Nearest, b: Nearest) -> bool {
  return a.squaredDistance < b.squaredDistance || (a.squaredDistance == b.squaredDistance && a.member < b.member);
}

// No enemy in the node is nearer than this.
fn nodeBound(index: u32, own: TreePoint) -> Nearest {
  let node = treeNodes[index];
  // Positions wrap, so the gap on each axis is the shorter way round.
  let pastLow = bitcast<vec3u>(positionOfPoint(own) - node.low);
  let size = bitcast<vec3u>(node.high - node.low);
  let gap = vec3f(min(max(pastLow, size) - size, vec3u() - pastLow));
  return Nearest(select(UNREACHABLE, dot(gap, gap), areEnemyTeams(own.team, node.team)), node.lowestMember);
}

fn nearestInLeaf(leaf: u32, own: TreePoint, nearestSoFar: Nearest) -> Nearest {
  var nearest = nearestSoFar;
  for (var at = leaf * LEAF_SIZE; at < min((leaf + 1) * LEAF_SIZE, tree.pointCount); at++) {
    let point = treePoints[at];
    let offset = vec3f(positionOfPoint(point) - positionOfPoint(own));
    let candidate = Nearest(dot(offset, offset), point.member);
    if (areEnemyTeams(own.team, point.team) && isNearer(candidate, nearest)) {
      nearest = candidate;
    }
  }
  return nearest;
}

// NO_MEMBER if there is none within `range`, which is in metres and at most ANY_RANGE.
fn findNearestEnemy(own: TreePoint, range: f32) -> Nearest {
  let fixedRange = range * f32(FIXED_PER_METRE);
  var nearest = Nearest(fixedRange * fixedRange, NO_MEMBER);
  var node = 1u;
  // Bit n is set while the sibling of the node's nth ancestor is still to be visited. Bit 0 is for its own sibling.
  var waiting = 0u;
  var visits = 0u;
  // Each kind of work has a loop of its own, so that neighbouring invocations stay in step.
  loop {
    while (node < tree.leafCount) {
      visits++;
      let left = nodeBound(node * 2, own);
      let right = nodeBound(node * 2 + 1, own);
      let isLeftOpen = isNearer(left, nearest);
      let isRightOpen = isNearer(right, nearest);
      if (!isLeftOpen && !isRightOpen) {
        break;
      }
      node = node * 2 + u32(isNearer(right, left));
      waiting = waiting * 2 + u32(isLeftOpen && isRightOpen);
    }
    if (node >= tree.leafCount) {
      nearest = nearestInLeaf(node - tree.leafCount, own, nearest);
    }
    var isOpen = false;
    while (waiting != 0 && !isOpen) {
      let levelsUp = countTrailingZeros(waiting);
      node = (node >> levelsUp) ^ 1;
      waiting = (waiting >> levelsUp) ^ 1;
      isOpen = isNearer(nodeBound(node, own), nearest);
    }
    if (!isOpen || visits > MAX_VISITS) {
      break;
    }
  }
  return nearest;
}
