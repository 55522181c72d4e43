// In: a file whose bones are not plain. Gives its skeleton the search for bones, and picks one rig if it has several.
import { suggest } from '../common/suggest.js';
import { best } from '../humanoid/joint-tree.js';
import { BoneSearch } from '../humanoid/search/bone-search.js';
import type { FileContents } from './file-contents.js';
import { quote, type LoadJob } from './load-job.js';

/** @param rig The option of that name. */
export async function chooseRig(
  job: LoadJob,
  contents: FileContents,
  rig: string | undefined,
): Promise<void> {
  const { skeleton } = contents;
  const { names, parents } = skeleton;
  if (skeleton.hasGivenBones) {
    if (rig !== undefined) job.warn('The option rig is ignored, since the file has its own humanoid bones.');
    return;
  }
  const search = (skeleton.boneSearch = new BoneSearch(skeleton));
  for (const steps = search.split(); !steps.next().done;) await job.pause();

  if (rig !== undefined) {
    const joint = names.indexOf(rig);
    const tops = search.rigs.map(({ top }) => names[top]);
    search.chosen = tops.length > 0 ? search.rigOf(joint, parents) : 0;
    if (joint < 0 || search.chosen < 0)
      throw job.error(
        'unknown-name',
        `no rig ${quote(rig)}. ${suggest(rig, tops.length > 0 ? tops : names)}`,
      );
    search.wasChosenByUser = true;
  } else if (search.rigs.length > 0) {
    search.chosen = defaultRig(search, contents);
    job.warn(search.describeRigs(names));
  }
}

/** The first rig that moves a mesh and is animated; or else that moves a mesh; or else that is animated. */
function defaultRig({ rigs, chosen }: BoneSearch, { meshes, clips }: FileContents): number {
  const skinned = new Set<number>();
  for (const skin of new Set(meshes.map((mesh) => mesh.skin)))
    for (const joint of skin.joints) skinned.add(joint);
  const animated = new Set<number>();
  for (const { tracks } of clips)
    for (const { path, target } of tracks) if (path !== 'morph') animated.add(target);
  return best(rigs.keys(), (rig) => {
    const joints = [...rigs[rig].bones].flatMap(([bone, joint]) => (bone === 'Root' ? [] : joint));
    const isIn = (set: Set<number>): number => Number(joints.some((joint) => set.has(joint)));
    return 2 * isIn(skinned) + isIn(animated) + (rig === chosen ? 0.5 : 0);
  })!;
}
