// glTF, VRM and VRMA to a character. The file is read a piece at a time, so that the page keeps running.
import { buildSkeleton } from '../../assets/build-skeleton.js';
import type { Clip } from '../../assets/clip.js';
import type { FileContents } from '../file-contents.js';
import type { LoadJob } from '../load-job.js';
import type { LoadOptions } from '../load-options.js';
import type { ReadSideFile } from '../source/side-files.js';
import { Accessors } from './accessors.js';
import { BufferViews } from './buffer-views.js';
import { listAnimations, readClip } from './clips.js';
import { readGlb, readGltfText } from './container.js';
import { GltfJson } from './gltf-json.js';
import { Materials } from './materials.js';
import { MeshReader } from './meshes.js';
import { readRig } from './rig.js';
import { readScene } from './scene.js';

export async function readGltf(
  job: LoadJob,
  bytes: Uint8Array,
  format: 'glb' | 'gltf',
  readSideFile: ReadSideFile,
  options: LoadOptions,
): Promise<FileContents> {
  const container = await (format === 'glb' ? readGlb : readGltfText)(job, bytes);
  await job.pause();
  const json = new GltfJson(job, container.json);
  if (json.extensionsUsed.length + json.extensionsRequired.length > 0)
    (await json.uncommon()).checkExtensions(json);
  const scene = await readScene(json, options.scene);
  const views = await BufferViews.load(json, container.binary, readSideFile);
  job.report('parsing', 0);

  const animations = await listAnimations(json);
  const moved = animations.flatMap(({ channels }) =>
    channels.filter(({ path }) => path !== 'morph').map(({ node }) => node),
  );
  const vrm = hasVrmExtensions(json)
    ? await (await job.import('VRM', import('../vrm/read-vrm.js'))).readVrm(json, scene)
    : undefined;
  const rig = await readRig(json, scene, moved, vrm);
  vrm?.extendRig(rig);
  const { joints, morphs, humanoid, expressionSet } = rig;
  await job.pause();
  const skeleton = buildSkeleton({ name: job.name, joints, morphs, humanoid, expressionSet });
  await job.pause();

  const model = { json, accessors: new Accessors(json, views), rig, skeleton };
  const materials = new Materials(json, views, readSideFile);
  const meshReader = new MeshReader(model, materials, options.dracoWasmUrl);
  const meshes = await meshReader.readAll((done) => job.report('parsing', 0.1 + 0.4 * done));
  await vrm?.extendMaterials(materials);
  const pointerCurves = animations.some(({ pointers }) => pointers.length > 0)
    ? new (await job.import('animation pointers', import('./pointer-curves.js'))).PointerCurves(
        model,
        materials,
      )
    : undefined;
  const convert = vrm?.channelConverter(skeleton);
  const clips: Clip[] = [];
  for (const animation of animations) {
    clips.push(await readClip(model, animation, convert, pointerCurves));
    job.report('parsing', 0.5 + (0.49 * clips.length) / animations.length);
    await job.pause();
  }
  return { skeleton, meshes, clips, vrm: await vrm?.describe(rig) };
}

function hasVrmExtensions(json: GltfJson): boolean {
  return (
    ['VRM', 'VRMC_vrm', 'VRMC_vrm_animation', 'VRMC_springBone'].some((name) => json.extension(name)) ||
    json.list('nodes').some((_, node) => json.nodeExtension(node, 'VRMC_node_constraint'))
  );
}
