// FBX to a character. The file is read a piece at a time, so that the page keeps running.
//
//   bytes → records → objects → scene, takes → rig → meshes and materials → clips
import { buildSkeleton } from '../../assets/build-skeleton.js';
import type { Clip } from '../../assets/clip.js';
import type { Mesh } from '../../assets/mesh.js';
import { uniqueNames } from '../../common/unique-names.js';
import { opening } from '../detect-format.js';
import type { FileContents } from '../file-contents.js';
import type { LoadJob } from '../load-job.js';
import type { ReadSideFile } from '../source/side-files.js';
import { readAscii } from './ascii.js';
import { readBinary } from './binary.js';
import { Binder } from './bindings.js';
import { clipName, ClipReader, isMixamoLeftover } from './clips.js';
import { FbxDocument } from './document.js';
import { Materials } from './materials.js';
import { listMeshNodes, readMeshes } from './meshes.js';
import { Rig } from './rig.js';
import { readScene } from './scene.js';
import { readSettings } from './settings.js';
import { readTakes } from './takes.js';
import { Textures } from './textures.js';

export async function readFbx(
  job: LoadJob,
  bytes: Uint8Array,
  readSideFile: ReadSideFile,
): Promise<FileContents> {
  const isAscii = !opening(bytes).startsWith('Kaydara FBX');
  const document = await FbxDocument.read(job, await (isAscii ? readAscii : readBinary)(job, bytes), isAscii);
  const settings = readSettings(document);
  const scene = await readScene(document);
  const takes = await readTakes(document);
  const meshNodes = await listMeshNodes(document, scene);
  job.report('parsing', 0.45);

  const carriers = meshNodes.flatMap(
    ({ node, weights }) => weights?.clusters.map((cluster) => cluster.node) ?? [node],
  );
  const rig = await Rig.choose(document, settings, scene, new Set(carriers), takes);
  const morphs = meshNodes.flatMap((meshNode) => meshNode.morphs);
  const skeleton = buildSkeleton({ name: job.name, joints: await rig.restJoints(), morphs });
  await job.pause();

  const binder = new Binder(job, rig, skeleton, settings);
  const materials = new Materials(document, settings, new Textures(document, readSideFile), takes);
  const meshes: Mesh[] = [];
  for (const [index, meshNode] of meshNodes.entries()) {
    for (const mesh of await readMeshes(document, meshNode, skeleton, binder, materials)) meshes.push(mesh);
    job.report('parsing', 0.5 + (0.25 * (index + 1)) / meshNodes.length);
  }

  const { framesPerSecond } = settings;
  const materialComponents = materials.animated;
  const clipReader = new ClipReader({
    document,
    framesPerSecond,
    scene,
    rig,
    skeleton,
    meshNodes,
    materialComponents,
  });
  const names = uniqueNames(takes.map((take) => clipName(take, job.name)));
  const clips: Clip[] = [];
  for (const [index, take] of takes.entries()) {
    const clip = await clipReader.read(take, names[index]);
    if (clip && !isMixamoLeftover(take, clip, takes)) clips.push(clip);
    job.report('parsing', 0.75 + (0.24 * (index + 1)) / takes.length);
  }
  return { skeleton, meshes, clips };
}
