import { unknownName } from '../common/suggest.js';
import { findPlainBones, type RestJoints } from '../humanoid/plain-bones.js';
import { isHumanoid } from '../humanoid/profile.js';
import type { BoneSearch } from '../humanoid/search/bone-search.js';
import type { ExpressionSet } from './expression-set.js';
import type { Expression } from './expression.js';
import type { Skin } from './mesh.js';
import { matrixAt, modelMatrices, type Pose } from './pose.js';

/** One animated morph weight. Meshes of different nodes may each have a morph of the same name. */
export interface Morph {
  readonly name: string;
  /** The node whose meshes it deforms; tells equal names apart. May be empty. */
  readonly node: string;
}

/** How far one name, at weight 1, drives one morph. */
export interface MorphBinding {
  /** Index into `Skeleton.morphs`. */
  readonly morph: number;
  readonly weight: number;
}

/** @internal Already checked and sorted: see `buildSkeleton`. */
export interface SkeletonData {
  readonly name: string;
  readonly names: readonly string[];
  readonly parents: Int32Array;
  readonly rest: Pose;
  readonly morphs: readonly Morph[];
  readonly expressionSet?: ExpressionSet;
  /** Humanoid bone name to joint, where the file or the user gives it. */
  readonly humanoid?: ReadonlyMap<string, number>;
}

const HUMANOID_PREFIX = 'humanoid:';

/** What a clip can move: a hierarchy of joints and a list of morph weights. Never changes. */
export class Skeleton {
  /** For messages: usually the file's name. */
  readonly name: string;
  /** Unique joint names. A parent comes before its children. */
  readonly names: readonly string[];
  /** Each joint's parent, or -1 for a root. There may be several roots. */
  readonly parents: Int32Array;
  /** The pose that a joint or morph takes where no clip moves it. It may differ from a mesh's bind pose. */
  readonly rest: Pose;
  readonly morphs: readonly Morph[];
  /** Named mixes of morphs, such as a VRM's `happy`. */
  readonly expressions: ReadonlyMap<string, readonly MorphBinding[]>;
  /** @internal */
  readonly expressionRules: ReadonlyMap<string, Expression>;
  /** @internal Undefined only if there are no expressions. */
  readonly expressionSet: ExpressionSet | undefined;
  /** @internal Set by whatever makes the skeleton, unless its bones are given or plain. */
  boneSearch: BoneSearch | undefined = undefined;
  /** @internal Whether `humanoid` came with the skeleton, and was not detected. */
  readonly hasGivenBones: boolean;
  /** @internal Those of its file's meshes. Their bind pose tells the joints' axes where the rest pose does not. */
  skins: readonly Skin[] = [];
  private readonly jointByName: ReadonlyMap<string, number>;
  private humanoidBones: ReadonlyMap<string, number> | undefined;

  /** @internal */
  constructor(data: SkeletonData) {
    this.name = data.name;
    this.names = data.names;
    this.parents = data.parents;
    this.rest = data.rest;
    this.morphs = data.morphs;
    this.expressionSet = data.expressionSet;
    this.expressionRules = data.expressionSet?.byName ?? new Map();
    this.expressions = new Map([...this.expressionRules].map(([name, { bindings }]) => [name, bindings]));
    this.humanoidBones = data.humanoid;
    this.hasGivenBones = data.humanoid !== undefined;
    this.jointByName = new Map(data.names.map((name, joint) => [name, joint]));
  }

  get jointCount(): number {
    return this.names.length;
  }

  /**
   * Humanoid bone name to joint: as the file or `createSkeleton` gave it, or else detected from the joints'
   * names and rest positions when first asked for. Empty if the skeleton is not a humanoid.
   */
  get humanoid(): ReadonlyMap<string, number> {
    if (!this.humanoidBones) {
      const bones = this.boneSearch?.detection().bones ?? findPlainBones(this.restJoints());
      this.humanoidBones = bones && isHumanoid(bones) ? bones : new Map();
    }
    return this.humanoidBones;
  }

  /** @internal */
  restJoints(): RestJoints {
    const { names, parents } = this;
    const matrices = modelMatrices(parents, this.rest);
    return { names, parents, positions: names.map((_, joint) => matrixAt(matrices, joint).subarray(12, 15)) };
  }

  /** Like `joint`, but -1 for an unknown name. */
  findJoint(name: string): number {
    const own = this.jointByName.get(name);
    if (own !== undefined) return own;
    if (typeof name !== 'string') return -1;
    return (
      this.humanoid.get(name.startsWith(HUMANOID_PREFIX) ? name.slice(HUMANOID_PREFIX.length) : name) ?? -1
    );
  }

  /**
   * A joint's index, by the file's own name or else by a humanoid bone's. Throws if there is neither.
   * `humanoid:LeftShoulder` asks for the humanoid bone even where the file has a joint of that name.
   */
  joint(name: string): number;
  /** @internal `operation` starts the error's message. */
  joint(name: string, operation: string): number;
  joint(name: string, operation = 'joint'): number {
    const joint = this.findJoint(name);
    if (joint < 0)
      throw unknownName(operation, 'joint', name, this.name, [...this.names, ...this.humanoid.keys()]);
    return joint;
  }

  /** The morphs that a name drives: an expression's, or every morph called `name` or `node/name`. Empty if none. */
  findMorphs(name: string): readonly MorphBinding[] {
    return (
      this.expressions.get(name) ??
      this.morphs.flatMap((candidate, morph) =>
        candidate.name === name || `${candidate.node}/${candidate.name}` === name
          ? [{ morph, weight: 1 }]
          : [],
      )
    );
  }

  /** @internal The expression of that name, or else the indices of the morphs that `findMorphs` finds. */
  drivenBy(name: string): (number | Expression)[] {
    const expression = this.expressionRules.get(name);
    return expression ? [expression] : this.findMorphs(name).map(({ morph }) => morph);
  }

  /** Like `findMorphs`, but throws for an unknown name. */
  morph(name: string): readonly MorphBinding[];
  /** @internal */
  morph(name: string, operation: string): readonly MorphBinding[];
  morph(name: string, operation = 'morph'): readonly MorphBinding[] {
    const bindings = this.findMorphs(name);
    if (bindings.length > 0 || this.expressions.has(name)) return bindings;
    const known = new Set([...this.expressions.keys(), ...this.morphs.map((morph) => morph.name)]);
    throw unknownName(operation, 'morph', name, this.name, [...known]);
  }
}
