// Damped least squares. In: a weighted target for each of TIP_COUNT tips. Out: the rotations of a tree of links.
// An iteration solves (J J' + damping) y = error, in blocks of 3x3, and rotates the links by J' y.

struct Inputs {
  weights: array<f32, TIP_COUNT>,
}

// After the incoming rotations, working memory holds each link's matrix, and its freedom: a weight on its rotation.
const WORK_PER_LINK = 4u;
// A link's freedom after an iteration in which a limit stopped it. Otherwise the freedom is 1.
const FREEDOM_AT_LIMIT = 0.05;
const MIN_DAMPING_SCALE = 0.05;
const IDENTITY_3X3 = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

var<private> goals: array<vec3f, TIP_COUNT>;
var<private> tips: array<vec3f, TIP_COUNT>;
// Square roots of the weights, scaled to at most 1 and divided by the chain's length,
// so that the system is the same at any size.
var<private> gains: array<f32, TIP_COUNT>;
var<private> blocks: array<mat3x3f, TIP_COUNT * TIP_COUNT>;
// The weighted errors, until solveSystem replaces them with y.
var<private> solution: array<vec3f, TIP_COUNT>;

fn modify() {
  let base = modelMatrix(settings.base);
  var largest = 0.0;
  for (var tip = 0u; tip < TIP_COUNT; tip++) {
    let wanted = readTarget(tip);
    goals[tip] = untransformPoint(base, wanted.position);
    gains[tip] = sqrt(inputs.weights[tip]) * f32(wanted.isSet);
    largest = max(largest, gains[tip]);
  }
  if (largest > 0) {
    beginChain();
    solveTree(largest);
  }
  endChain(largest > 0);
}

fn solveTree(largestGain: f32) {
  var size = 0.0;
  for (var tip = 0u; tip < TIP_COUNT; tip++) {
    if (gains[tip] > 0) {
      let reach = measureReach(tip, goals[tip]);
      // A far goal pulls no harder than one a little out of reach, or it would drown out the others.
      let offset = goals[tip] - reach.root;
      goals[tip] = reach.root + offset * min(1.5 * reach.length / max(length(offset), TINY), 1);
      size = max(size, reach.length);
      if (distance(goals[tip], reach.tip) > settings.tolerance * reach.length) {
        bendIfStraight(tip, goals[tip], reach);
      }
    }
  }
  for (var tip = 0u; tip < TIP_COUNT; tip++) {
    gains[tip] = gains[tip] / largestGain / max(size, 1e-12);
  }
  for (var index = 0u; index < linkCount(); index++) {
    storeWork(workOf(index) + 3, vec4f(1));
  }
  let iterations = lodIterations(settings.iterations);
  var dampingScale = 1.0;
  var lastCost = 1e30;
  for (var remaining = iterations; remaining > 0; remaining--) {
    updateLinkMatrices();
    var error = 0.0;
    var cost = 0.0;
    for (var tip = 0u; tip < TIP_COUNT; tip++) {
      solution[tip] = (goals[tip] - tips[tip]) * gains[tip];
      error = max(error, distance(goals[tip], tips[tip]) * f32(gains[tip] > 0));
      cost += dot(solution[tip], solution[tip]);
    }
    if (error <= settings.tolerance * size) {
      break;
    }
    // As in Levenberg-Marquardt, damping falls while the cost does. The last iterations are fully damped, so that they settle.
    dampingScale = select(1, max(dampingScale * 0.5, MIN_DAMPING_SCALE), cost < lastCost && remaining > iterations / 4);
    lastCost = cost;
    buildSystem(dampingScale);
    solveSystem();
    rotateLinks();
  }
}

fn workOf(index: u32) -> u32 {
  return linkCount() + index * WORK_PER_LINK;
}

fn linkMatrix(index: u32) -> Affine {
  return Affine(loadWork(workOf(index)), loadWork(workOf(index) + 1), loadWork(workOf(index) + 2));
}

fn linkParent(index: u32, link: Link) -> Affine {
  if (index == 0) {
    return IDENTITY;
  }
  return linkMatrix(link.parent);
}

fn updateLinkMatrices() {
  for (var index = 0u; index < linkCount(); index++) {
    let link = loadLink(index);
    let matrix = affineMultiply(linkParent(index, link), localMatrix(link.joint));
    storeWork(workOf(index), matrix[0]);
    storeWork(workOf(index) + 1, matrix[1]);
    storeWork(workOf(index) + 2, matrix[2]);
    for (var each = 0u; each < TIP_COUNT; each++) {
      let tip = loadTip(each);
      if (link.joint == tip.joint || link.joint == parentOf(tip.joint)) {
        tips[each] = transformPoint(matrix, select(localTranslation(tip.joint), tip.offset, link.joint == tip.joint));
      }
    }
  }
}

// From a link to a tip, times the tip's gain. Zero where the link does not move it.
fn lever(link: Link, origin: vec3f, tip: u32) -> vec3f {
  return (tips[tip] - origin) * gains[tip] * f32((link.tips >> tip) & 1);
}

fn outer(a: vec3f, b: vec3f) -> mat3x3f {
  return mat3x3f(a * b.x, a * b.y, a * b.z);
}

fn hingeOf(index: u32, link: Link) -> vec3f {
  return normalizeOr(transformVector(linkParent(index, link), link.axis), vec3f());
}

fn buildSystem(dampingScale: f32) {
  blocks = array<mat3x3f, TIP_COUNT * TIP_COUNT>();
  // The linearization error grows with error times lever length. That much damping makes every step reduce the cost.
  var damping = settings.damping * settings.damping + 1e-6;
  for (var index = 0u; index < linkCount(); index++) {
    let link = loadLink(index);
    let origin = positionOf(linkMatrix(index));
    let freedom = loadWork(workOf(index) + 3).x;
    let hinge = hingeOf(index, link);
    for (var a = 0u; a < TIP_COUNT; a++) {
      let first = lever(link, origin, a);
      damping += 0.5 * dampingScale * freedom * length(first) * length(solution[a]);
      for (var b = 0u; b < TIP_COUNT; b++) {
        let second = lever(link, origin, b);
        var block = IDENTITY_3X3 * dot(first, second) - outer(second, first);
        if (link.limit == HINGE) {
          block = outer(cross(hinge, first), cross(hinge, second));
        }
        blocks[a * TIP_COUNT + b] += block * freedom;
      }
    }
  }
  for (var tip = 0u; tip < TIP_COUNT; tip++) {
    blocks[tip * TIP_COUNT + tip] += IDENTITY_3X3 * damping;
  }
}

// Gauss-Jordan. The matrix is positive definite, so it needs no pivoting.
fn solveSystem() {
  for (var pivot = 0u; pivot < TIP_COUNT; pivot++) {
    let block = blocks[pivot * TIP_COUNT + pivot];
    let cofactors = mat3x3f(cross(block[1], block[2]), cross(block[2], block[0]), cross(block[0], block[1]));
    let inverse = transpose(cofactors) * (1 / max(dot(block[0], cofactors[0]), 1e-18));
    solution[pivot] = inverse * solution[pivot];
    for (var b = pivot + 1; b < TIP_COUNT; b++) {
      blocks[pivot * TIP_COUNT + b] = inverse * blocks[pivot * TIP_COUNT + b];
    }
    for (var a = 0u; a < TIP_COUNT; a++) {
      if (a != pivot) {
        let factor = blocks[a * TIP_COUNT + pivot];
        solution[a] -= factor * solution[pivot];
        for (var b = pivot + 1; b < TIP_COUNT; b++) {
          blocks[a * TIP_COUNT + b] -= factor * blocks[pivot * TIP_COUNT + b];
        }
      }
    }
  }
}

fn rotateLinks() {
  for (var index = 0u; index < linkCount(); index++) {
    let link = loadLink(index);
    let origin = positionOf(linkMatrix(index));
    var spin = vec3f();
    for (var tip = 0u; tip < TIP_COUNT; tip++) {
      spin += cross(lever(link, origin, tip), solution[tip]);
    }
    let hinge = hingeOf(index, link);
    spin = select(spin, hinge * dot(hinge, spin), link.limit == HINGE) * loadWork(workOf(index) + 3).x;
    let delta = untransformTurn(linkParent(index, link), quatNormalize(vec4f(withinRange(spin / 2, 1), 1)));
    let wanted = quatMultiply(delta, localRotation(link.joint));
    let allowed = applyLimit(index, link, wanted);
    setLocalRotation(link.joint, allowed);
    let clamped = length(quatMultiply(allowed, quatInverse(wanted)).xyz);
    storeWork(workOf(index) + 3, vec4f(select(1, FREEDOM_AT_LIMIT, clamped > 0.5 * length(delta.xyz) + 1e-6)));
  }
}
