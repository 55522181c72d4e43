// In: a skeleton, and meshes and clips of any skeletons. Out: all of them on one skeleton.
import { cached } from '../../common/cached.js';
import type { Character } from '../character.js';
import { ClipLibrary, type Clips } from '../clip-library.js';
import type { Mesh } from '../mesh.js';
import type { Skeleton } from '../skeleton.js';
import { checkGarment } from './check-garment.js';
import { GarmentRig } from './garment-rig.js';
import { fixMatches, listNames } from './match-joints.js';
import { SharedBinds } from './shared-binds.js';
import { SkeletonExtension } from './skeleton-extension.js';

export interface CharacterParts {
  readonly skeleton: Skeleton;
  readonly meshes: readonly Mesh[];
  readonly clips: Clips;
}

/**
 * Binds the meshes of other skeletons by joint name, and keeps the meshes' order and the clips' keys. If the meshes need
 * no more joints or morphs, the skeleton and its own meshes and clips are the same objects as before. Otherwise the
 * result has a copy of the skeleton, with the new ones at its end.
 */
export function bindMeshes(
  operation: string,
  { skeleton: base, meshes, clips }: CharacterParts,
): Pick<Character, 'skeleton' | 'meshes' | 'clips' | 'warnings'> {
  const bySkeleton = new Map<Skeleton, Mesh[]>([[base, []]]);
  for (const mesh of meshes) cached(bySkeleton, mesh.skeleton, () => []).push(mesh);
  const bodyMeshes = bySkeleton.get(base)!;
  bySkeleton.delete(base);
  if (bySkeleton.size === 0) {
    const library = new ClipLibrary(base, clips);
    return { skeleton: base, meshes: [...meshes], clips: library, warnings: library.warnings };
  }

  const extension = new SkeletonExtension(base);
  const sharedBinds = new SharedBinds();
  for (const skin of new Set(bodyMeshes.map((mesh) => mesh.skin))) sharedBinds.add(skin);
  const bound = new Map<Mesh, Mesh>();
  const warnings: string[] = [];
  const rigs = [...bySkeleton].map(([skeleton, garments]) => {
    const rig = new GarmentRig(skeleton, garments, extension, bodyMeshes);
    for (const garment of garments) {
      const { entries, ...influences } = findUsedEntries(garment);
      const weighted = entries.map((entry) => garment.skin.joints[entry]);
      warnings.push(...checkGarment(operation, garment, weighted, rig.fit));
      const morphTargets = garment.morphTargets.map((target) => ({
        ...target,
        morph: rig.morph(target.morph),
      }));
      const binds = entries.map((entry) => rig.bind(garment, entry));
      bound.set(garment, sharedBinds.share({ ...garment, ...influences, morphTargets }, binds));
    }
    return rig;
  });

  const skeleton = extension.build();
  if (skeleton !== base) {
    for (const rig of rigs) {
      fixMatches(rig.skeleton, skeleton, rig.joints);
      warnings.push(...describeRenames(rig, base, skeleton));
    }
  }
  const library = new ClipLibrary(skeleton, clips);
  return {
    skeleton,
    meshes: meshes.map((mesh) =>
      mesh.skeleton === skeleton ? mesh : { ...(bound.get(mesh) ?? mesh), skeleton },
    ),
    clips: library,
    warnings: [...new Set(warnings), ...library.warnings],
  };
}

/** The entries of a mesh's skin that its vertices use, and the vertices' `joints` as indices into that list. */
function findUsedEntries({
  joints,
  extraInfluences: extra,
}: Mesh): { entries: number[] } & Pick<Mesh, 'joints' | 'extraInfluences'> {
  const used = new Set(joints);
  extra?.joints.forEach((entry, at) => extra.weights[at] > 0 && used.add(entry));
  const entries = [...used].sort((a, b) => a - b);
  const indices = new Map(entries.map((entry, index) => [entry, index]));
  const renumber = (list: Uint16Array): Uint16Array => list.map((entry) => indices.get(entry) ?? 0);
  return {
    entries,
    joints: renumber(joints),
    ...(extra && { extraInfluences: { ...extra, joints: renumber(extra.joints) } }),
  };
}

function describeRenames(
  { skeleton: own, joints }: GarmentRig,
  base: Skeleton,
  { names }: Skeleton,
): string[] {
  const renamed = [...joints.keys()].filter(
    (joint) => joints[joint] >= base.jointCount && names[joints[joint]] !== own.names[joint],
  );
  if (renamed.length === 0) return [];
  return [
    `${own.name} adds joints whose names are taken: ${listNames(renamed.map((joint) => own.names[joint]))}. ` +
      `They are now ${listNames(renamed.map((joint) => names[joints[joint]]))}.`,
  ];
}
