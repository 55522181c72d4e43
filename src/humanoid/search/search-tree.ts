// In: some of a skeleton's joints. Out: the tree in which to search for their bones.
import { JointTree } from '../joint-tree.js';
import type { RestJoints } from '../plain-bones.js';
import { readSearchNames, type SearchName } from './read-names.js';

/** No body has the ends of this many bones in one place. */
const MIN_NODES_AT_ORIGIN = 3;

export class SearchTree extends JointTree {
  /** Each joint's index in the whole skeleton. */
  readonly inSkeleton: readonly number[];

  /** @param kept In rising order. A joint whose parent is not kept becomes a root. */
  constructor(
    private readonly skeleton: RestJoints,
    kept: readonly number[],
    readonly names: readonly SearchName[] = readSearchNames(kept.map((joint) => skeleton.names[joint])),
  ) {
    const indexOf = new Map(kept.map((joint, index) => [joint, index]));
    super(
      kept.map((joint) => indexOf.get(skeleton.parents[joint]) ?? -1),
      kept.map((joint) => skeleton.positions[joint]),
    );
    this.inSkeleton = kept;
  }

  /** A joint's name in quotes, for a message. */
  quote(joint: number): string {
    return JSON.stringify(this.skeleton.names[this.inSkeleton[joint]]);
  }

  /** How likely a joint is to be the real bone, among the joints named for the same part. About 0 for a plain name. */
  rank(joint: number): number {
    const { isHelper, deforms, core } = this.names[joint];
    return (deforms ? 2 : 0) - (isHelper ? 4 : 0) - (this.continuesParent(joint) ? 1 : 0) - core.length / 100;
  }

  /** Whether a joint is named for the same part as its parent, as the second half of a split bone is. */
  continuesParent(joint: number): boolean {
    const { names, parents } = this;
    const [{ part }, parent] = [names[joint], names[parents[joint]]];
    if (part === undefined || parent?.part !== part || parent.isHelper) return false;
    // Of two shoulders, one that hangs from the torso is the collar bone.
    return part !== 'shoulder' || names[parents[parents[joint]]]?.side === parent.side;
  }

  /** Leaves out the childless nodes that only hold a bone's mesh. Their positions would mislead every later step. */
  withoutMeshNodes(): SearchTree {
    const { names, parents, positions } = this;
    const size = this.reach.reduce((longest, reach) => Math.max(longest, reach), 0);
    const spot = (joint: number): string =>
      positions[joint].map((value) => Math.round((value / size) * 2000) + 0).join();
    const leaves = this.joints.filter((joint) => this.size[joint] === 0 && parents[joint] >= 0);
    const parentsBySpot = new Map<string, Set<string>>();
    for (const joint of leaves)
      parentsBySpot.set(
        spot(joint),
        (parentsBySpot.get(spot(joint)) ?? new Set<string>()).add(spot(parents[joint])),
      );
    const isMeshNode = (joint: number): boolean => {
      const [{ part, isMesh, deforms }, parent] = [names[joint], names[parents[joint]]];
      const isOwnBone = part !== parent.part || parent.isHelper || deforms !== parent.deforms;
      if (part !== undefined && isOwnBone) return false;
      const isAtOrigin = parentsBySpot.get(spot(joint))!.size >= MIN_NODES_AT_ORIGIN;
      return isMesh || isAtOrigin || this.distance(joint, parents[joint]) < size / 2000;
    };
    const meshNodes = new Set(leaves.filter(isMeshNode));
    const keep = <T>(list: readonly T[]): T[] => list.filter((_, joint) => !meshNodes.has(joint));
    return new SearchTree(this.skeleton, keep(this.inSkeleton), keep(names));
  }
}
