import { uniqueNames } from '../../common/unique-names.js';
import { Skeleton, type Morph } from '../skeleton.js';
import type { Transform } from './transforms.js';

/** Collects joints and morphs to append to a skeleton, so that all of its own indices stay valid. */
export class SkeletonExtension {
  private readonly joints: (Transform & { name: string; parent: number })[] = [];
  private readonly morphs: (Morph & { weight: number })[] = [];

  constructor(readonly base: Skeleton) {}

  /** Returns the new joint's index. A name that is taken gets a number. */
  addJoint(name: string, parent: number, rest: Transform): number {
    return this.base.jointCount + this.joints.push({ name, parent, ...rest }) - 1;
  }

  /** Returns the new morph's index. */
  addMorph(morph: Morph, weight: number): number {
    return this.base.morphs.length + this.morphs.push({ ...morph, weight }) - 1;
  }

  /** The base itself, if nothing was added. */
  build(): Skeleton {
    const { base, joints, morphs } = this;
    if (joints.length + morphs.length === 0) return base;
    const append = (own: Float32Array, field: keyof Transform): Float32Array =>
      Float32Array.from([...own, ...joints.flatMap((joint) => [...joint[field]])]);
    const skeleton = new Skeleton({
      name: base.name,
      names: uniqueNames([...base.names, ...joints.map(({ name }) => name)]),
      parents: Int32Array.from([...base.parents, ...joints.map(({ parent }) => parent)]),
      rest: {
        translations: append(base.rest.translations, 'translation'),
        rotations: append(base.rest.rotations, 'rotation'),
        scales: append(base.rest.scales, 'scale'),
        morphs: Float32Array.from([...base.rest.morphs, ...morphs.map(({ weight }) => weight)]),
      },
      morphs: [...base.morphs, ...morphs.map(({ name, node }) => ({ name, node }))],
      expressionSet: base.expressionSet,
      // Detecting the bones again could take a skirt for legs.
      humanoid: base.humanoid,
    });
    skeleton.boneSearch = base.boneSearch;
    skeleton.skins = base.skins;
    return skeleton;
  }
}
