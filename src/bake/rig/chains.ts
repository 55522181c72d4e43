/** A run of joints, each the parent of the next. */
export interface Chain {
  /** The first joint's parent. It is in an earlier chain, or is posed beforehand, or is -1. */
  readonly parent: number;
  readonly joints: readonly number[];
  /** The largest error, in model space, that leaving the chain at rest could cause. Infinite if it must be posed. */
  readonly importance: number;
}

/** Chains with one parent, such as fingers, count as equally important if they are within this factor. */
const SIBLING_FACTOR = 1.5;

/**
 * Cuts a skeleton into chains, most important first, so that any leading part of the list can be posed alone.
 *
 * @param importance Per joint. A parent's is raised to its children's.
 * @param skipped Joints that are posed beforehand, with all their ancestors.
 */
export function cutIntoChains(
  parents: Int32Array,
  importance: Float64Array,
  skipped: ReadonlySet<number>,
): Chain[] {
  const mainChildren = new Int32Array(parents.length).fill(-1);
  for (let joint = parents.length - 1; joint >= 0; joint--) {
    const parent = parents[joint];
    if (parent < 0) continue;
    importance[parent] = Math.max(importance[parent], importance[joint]);
    if (mainChildren[parent] < 0 || importance[joint] >= importance[mainChildren[parent]])
      mainChildren[parent] = joint;
  }

  const chains: Chain[] = [];
  parents.forEach((parent, first) => {
    if (skipped.has(first) || (parent >= 0 && mainChildren[parent] === first && !skipped.has(parent))) return;
    const joints = [];
    for (let joint = first; joint >= 0; joint = mainChildren[joint]) joints.push(joint);
    chains.push({ parent, joints, importance: parent < 0 ? Infinity : importance[first] });
  });
  // A root's chain is always posed. The sort is stable, so among equals a parent's chain stays first.
  return gatherSiblings(
    chains.sort((a, b) => (a.importance === b.importance ? 0 : b.importance - a.importance)),
  );
}

/** Moves chains up to come right after a sibling, so that their parent is fetched once. */
function gatherSiblings(sorted: readonly Chain[]): Chain[] {
  const families: Chain[][] = [];
  const lastOfParent = new Map<number, Chain[]>();
  for (const chain of sorted) {
    const family = lastOfParent.get(chain.parent);
    if (family && chain.importance * SIBLING_FACTOR >= family[0].importance) {
      family.push({ ...chain, importance: family[0].importance });
    } else {
      families.push([chain]);
      lastOfParent.set(chain.parent, families[families.length - 1]);
    }
  }
  return families.flat();
}
