// In: a file whose bones are not plain. Gives its skeleton the search for bones, and picks one rig if it has several.
import { animatedJoints } from '../assets/animated-joints.js';
import type { Mesh } from '../assets/mesh.js';
import { suggest } from '../common/suggest.js';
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
    search.chosen = search.preferredRig([skinnedJoints(contents.meshes), animatedJoints(contents.clips)]);
    job.warn(search.describeRigs(names));
  }
}

function skinnedJoints(meshes: readonly Mesh[]): Set<number> {
  const joints = new Set<number>();
  for (const skin of new Set(meshes.map((mesh) => mesh.skin)))
    for (const joint of skin.joints) joints.add(joint);
  return joints;
}
