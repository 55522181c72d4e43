// In: the meshes of one other skeleton, called garments here. Out: where each of their joints and morphs goes in the
// body's skeleton, which gains those that it lacks.
import { cached } from '../../common/cached.js';
import { mat4d, vec3d } from '../../common/math/index.js';
import type { Mesh, Skin } from '../mesh.js';
import { localMatrix, matrixAt } from '../pose.js';
import type { Skeleton } from '../skeleton.js';
import { inBindPose } from './bind-pose.js';
import { matchJoints } from './match-joints.js';
import { atRest, RigFit } from './rig-fit.js';
import type { Bind } from './shared-binds.js';
import type { SkeletonExtension } from './skeleton-extension.js';
import { areNear, decompose, meanScale, product, ROUNDING, scaling } from './transforms.js';

/** A joint under another parent is the body's only if it lies within this fraction of the rig's size from it. */
const SAME_PLACE = 0.02;

const skinOf = ({ skin }: Mesh): Skin => skin;

/** Joints and morphs are the garments', unless a comment says otherwise. */
export class GarmentRig {
  readonly fit: RigFit;
  /** Per joint, its index in the extended skeleton, or -1. */
  readonly joints: number[];
  /** Per joint, the matrix from its space in the garments' file to its space in the extended skeleton. */
  private readonly corrections = new Map<number, Float64Array>();
  private readonly morphs = new Map<number, number>();
  private readonly children = new Map<number, number[]>();

  constructor(
    readonly skeleton: Skeleton,
    garments: readonly Mesh[],
    private readonly extension: SkeletonExtension,
    bodyMeshes: readonly Mesh[],
  ) {
    const body = extension.base;
    const fitWith = (matches: readonly number[]): RigFit => {
      const fit = new RigFit(atRest(skeleton), atRest(body), matches);
      // A rest pose can be any frame of a clip, and a bind pose is one that somebody modelled.
      return fit.isSameShape
        ? fit
        : new RigFit(
            inBindPose(skeleton, garments.map(skinOf)),
            inBindPose(body, [...bodyMeshes.map(skinOf), ...body.skins]),
            matches,
          );
    };
    skeleton.parents.forEach((parent, joint) => cached(this.children, parent, () => []).push(joint));
    const byName = fitWith(matchJoints(skeleton, body));
    const namesakes = this.findNamesakes(byName, garments);
    this.joints = byName.matches.map((match, joint) => (namesakes.has(joint) ? -1 : match));
    this.fit = namesakes.size === 0 ? byName : fitWith([...this.joints]);
  }

  /** What one entry of a garment's skin becomes. Adds the joints that it needs. */
  bind(mesh: Mesh, entry: number): Bind {
    let joint = mesh.skin.joints[entry];
    let inverseBind = product(matrixAt(mesh.skin.inverseBinds, entry));
    if (this.joints[joint] < 0 && joint === this.ownNode(mesh)) {
      inverseBind = product(this.restOf(joint), inverseBind);
      joint = this.skeleton.parents[joint];
    }
    if (this.joints[joint] < 0) this.addChain(joint);
    return { joint: this.joints[joint], inverseBind: product(this.correctionOf(joint), inverseBind) };
  }

  /** A morph's index in the extended skeleton: the body's morph of that name, or else a new one. */
  morph(morph: number): number {
    return cached(this.morphs, morph, () => {
      const own = this.skeleton.morphs[morph];
      const { morphs } = this.extension.base;
      const exact = morphs.findIndex(({ name, node }) => name === own.name && node === own.node);
      // Readers number the morphs that a file leaves unnamed.
      const named = /^\d+$/.test(own.name) ? -1 : morphs.findIndex(({ name }) => name === own.name);
      if (exact >= 0 || named >= 0) return exact >= 0 ? exact : named;
      return this.extension.addMorph(own, this.skeleton.rest.morphs[morph]);
    });
  }

  /** The joint that does nothing but place a rigid mesh on its parent, or -1. It need not become a joint. */
  private ownNode({ name, skin }: Mesh): number {
    const [joint] = skin.joints;
    const { names, parents } = this.skeleton;
    const isOwn = skin.joints.length === 1 && names[joint] === name && parents[joint] >= 0;
    return isOwn && !this.children.has(joint) ? joint : -1;
  }

  /** The joints that have the name of a joint of the body, but are something else: a cape's `Bone` and the hair's. */
  private findNamesakes(fit: RigFit, garments: readonly Mesh[]): Set<number> {
    const namesakes = new Set<number>();
    const reparented = new Set(fit.reparented);
    const ownNodes = new Set(garments.map((mesh) => this.ownNode(mesh)));
    fit.ancestors.forEach((above, joint) => {
      if (fit.matches[joint] < 0 || fit.isTop(joint)) return;
      if (namesakes.has(above)) return void namesakes.add(joint);
      if (!reparented.has(joint) && !ownNodes.has(joint)) return;
      const [[source, target], [sourceAbove, targetAbove]] = [fit.framesOf(joint), fit.framesOf(above)];
      const placed = product(targetAbove, fit.correction(above), mat4d.inverse(sourceAbove), source);
      const isSame = ownNodes.has(joint)
        ? areNear(placed, product(target, fit.correction(joint)), ROUNDING * fit.size)
        : vec3d.distance(mat4d.getTranslation(placed), mat4d.getTranslation(target)) <= SAME_PLACE * fit.size;
      if (!isSame) namesakes.add(joint);
    });
    return namesakes;
  }

  /** Adds a joint with its missing ancestors, and its descendants: a spring needs its tip, though no vertex does. */
  private addChain(joint: number): void {
    const chain: number[] = [];
    for (let each = joint; each >= 0 && this.joints[each] < 0; each = this.skeleton.parents[each])
      chain.push(each);
    chain.reverse();
    for (let next = chain.length - 1; next < chain.length; next++)
      for (const child of this.children.get(chain[next]) ?? []) if (this.joints[child] < 0) chain.push(child);
    for (const each of chain) this.addJoint(each);
  }

  /** The joint keeps its own axes, and takes the units of its parent. */
  private addJoint(joint: number): void {
    const parent = this.skeleton.parents[joint];
    const above = this.correctionOf(parent);
    const unit = meanScale(above);
    const { rest, names } = this.skeleton;
    // The scale is left out of the product, since a scale of 0 would erase the rotation.
    const unscaled = mat4d.fromQuat(rest.rotations.subarray(joint * 4, joint * 4 + 4));
    unscaled.set(rest.translations.subarray(joint * 3, joint * 3 + 3), 12);
    const placed = decompose(product(above, unscaled, scaling(1 / unit)));
    vec3d.multiply(placed.scale, rest.scales.subarray(joint * 3, joint * 3 + 3), placed.scale);
    this.corrections.set(joint, scaling(unit));
    this.joints[joint] = this.extension.addJoint(names[joint], this.joints[parent] ?? -1, placed);
  }

  /** For -1, the correction of model space. */
  private correctionOf(joint: number): Float64Array {
    const { fit } = this;
    return cached(this.corrections, joint, () =>
      joint < 0 ? mat4d.uniformScale(mat4d.fromQuat(fit.rotation), fit.scale) : fit.correction(joint),
    );
  }

  private restOf(joint: number): Float64Array {
    return localMatrix(this.skeleton.rest, joint, mat4d.create());
  }
}
