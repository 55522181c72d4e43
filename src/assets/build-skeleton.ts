// In: checked joints, in any order. Out: a skeleton. The file readers call this, and not `createSkeleton`, so that a page
// downloads expressions and the search for bones only if its file needs them.
import { PhalanxError } from '../common/errors.js';
import { unknownName } from '../common/suggest.js';
import type { JointOptions, MorphOptions } from './create-skeleton.js';
import type { ExpressionSet } from './expression-set.js';
import type { Pose } from './pose.js';
import { Skeleton } from './skeleton.js';

/** As in `SkeletonOptions`. */
export interface SkeletonParts {
  readonly name: string;
  /** At least one. */
  readonly joints: readonly JointOptions[];
  readonly morphs?: readonly MorphOptions[];
  readonly humanoid?: Readonly<Record<string, string>>;
  readonly expressionSet?: ExpressionSet;
}

const OPERATION = 'createSkeleton';

export function buildSkeleton({
  name,
  joints,
  morphs = [],
  humanoid,
  expressionSet,
}: SkeletonParts): Skeleton {
  const listedParents = resolveParents(joints);
  const order = parentsFirst(listedParents, joints);
  const sorted = order.map((listed) => joints[listed]);
  const jointByName = new Map(sorted.map((joint, index) => [joint.name, index]));
  const jointNamed = (wanted: string): number => {
    const joint = jointByName.get(wanted);
    if (joint === undefined) throw unknownName(OPERATION, 'joint', wanted, name, [...jointByName.keys()]);
    return joint;
  };
  return new Skeleton({
    name,
    names: sorted.map((joint) => joint.name),
    parents: Int32Array.from(order, (listed) =>
      listedParents[listed] < 0 ? -1 : jointNamed(joints[listedParents[listed]].name),
    ),
    rest: restPose(sorted, morphs),
    morphs: morphs.map((morph) => ({ name: morph.name, node: morph.node ?? '' })),
    expressionSet,
    humanoid: humanoid && new Map(Object.entries(humanoid).map(([bone, joint]) => [bone, jointNamed(joint)])),
  });
}

function resolveParents(joints: readonly JointOptions[]): number[] {
  const listedByName = new Map(joints.map(({ name }, listed) => [name, listed]));
  return joints.map(({ parent }) => (typeof parent === 'string' ? listedByName.get(parent) : parent) ?? -1);
}

function parentsFirst(parents: readonly number[], joints: readonly JointOptions[]): number[] {
  const order = new Set<number>();
  for (let listed = 0; listed < parents.length; listed++) {
    const waiting = new Set<number>();
    for (let joint = listed; joint >= 0 && !order.has(joint); joint = parents[joint]) {
      if (waiting.has(joint)) {
        throw new PhalanxError(
          'invalid-argument',
          `${OPERATION}: joint "${joints[joint].name}" is its own ancestor.`,
        );
      }
      waiting.add(joint);
    }
    for (const joint of [...waiting].reverse()) order.add(joint);
  }
  return [...order];
}

function restPose(joints: readonly JointOptions[], morphs: readonly MorphOptions[]): Pose {
  const pose = {
    translations: new Float32Array(joints.length * 3),
    rotations: new Float32Array(joints.length * 4),
    scales: new Float32Array(joints.length * 3),
    morphs: Float32Array.from(morphs, ({ weight = 0 }) => weight),
  };
  joints.forEach(({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }, joint) => {
    const length = Math.hypot(...Array.from(rotation));
    pose.translations.set(translation, joint * 3);
    pose.rotations.set(
      Array.from(rotation, (value) => value / length),
      joint * 4,
    );
    pose.scales.set(scale, joint * 3);
  });
  return pose;
}
