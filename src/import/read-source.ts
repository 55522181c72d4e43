// In: any source of a character. Out: the file's contents. Gets the bytes, detects the format, and calls its reader.
import { invalidArgument } from '../common/check.js';
import { loadCode } from '../common/load-code.js';
import { findPlainBones, MIN_BODY_JOINTS } from '../humanoid/plain-bones.js';
import { findFormat } from './detect-format.js';
import type { FileContents, LoadedFile } from './file-contents.js';
import { LoadJob } from './load-job.js';
import type { CharacterSource, FileData, LoadOptions } from './load-options.js';
import { isFileData, readFileData } from './source/file-data.js';
import { fileName } from './source/locate.js';
import { readUrl } from './source/read-url.js';
import type { Origin, ReadSideFile } from './source/side-files.js';

/** To read the names of more joints would block the page. */
const MAX_JOINTS_TO_CHECK = 500;

let hasReadFile = false;

export async function readSource(
  source: Exclude<CharacterSource, string>,
  options: LoadOptions,
): Promise<LoadedFile> {
  const files = source instanceof URL || isFileData(source) ? undefined : listFiles(source);
  const model = files ? await chooseModel(files) : (source as URL | FileData);
  const ownName = model instanceof URL ? fileName(model) : (model as File).name;
  const job = new LoadJob(options.name ?? (ownName || 'character'), options.signal, options.onProgress);

  // Most of a .gltf is in its side files.
  const fetched = /\.gltf$/i.test(ownName) ? 0.3 : 1;
  let origin: Origin = { files, fetched };
  let bytes: Uint8Array;
  if (model instanceof URL) {
    const onBytes = (received: number, total: number): void =>
      job.report('fetching', fetched * (total > 0 ? received / total : received / (received + 2 ** 22)));
    const download = await readUrl(job, model, { label: 'the file', fetch: options.fetch, onBytes });
    bytes = download.bytes;
    if (download.url.pathname.startsWith('/')) origin = { url: download.url, fetched };
  } else {
    bytes = await readFileData(job, model, 'the file');
    job.report('fetching', fetched);
  }

  const format = findFormat(bytes);
  if (!format) {
    const { describeUnreadable } = await job.import('other formats', import('./other-formats.js'));
    throw job.error('invalid-file', describeUnreadable(bytes));
  }
  // Most GLB and FBX files have no side files, so that code is fetched only for a .gltf, or when a file names one.
  let reader = format === 'gltf' ? loadSideFileReader(job, origin, options) : undefined;
  const readSideFile: ReadSideFile = async (uri, byteLength) =>
    (await (reader ??= loadSideFileReader(job, origin, options)))(uri, byteLength);
  let contents: FileContents;
  if (format === 'bvh') {
    const { readBvh } = await job.import('BVH', import('./bvh/read-bvh.js'));
    contents = await readBvh(job, bytes, options);
  } else if (format === 'fbx') {
    const { readFbx } = await job.import('FBX', import('./fbx/read-fbx.js'));
    contents = await readFbx(job, bytes, readSideFile);
  } else {
    const [{ readGltf }] = await Promise.all([job.import('glTF', import('./gltf/read-gltf.js')), reader]);
    contents = await readGltf(job, bytes, format, readSideFile, options);
  }
  await job.pause();
  contents.skeleton.skins = contents.meshes.map(({ skin }) => skin);
  await addClipBinding(job);
  await addBoneSearch(job, contents, options.rig);
  job.report('done', 1);
  return { ...contents, warnings: job.warnings };
}

async function loadSideFileReader(job: LoadJob, origin: Origin, options: LoadOptions): Promise<ReadSideFile> {
  const { SideFiles } = await job.import('side files', import('./source/side-files.js'));
  const sideFiles = new SideFiles(job, origin, options);
  return (uri, byteLength) => sideFiles.read(uri, byteLength);
}

/** `Skeleton.humanoid` cannot wait for code, so the code that it may need is fetched now. */
async function addBoneSearch(job: LoadJob, contents: FileContents, rig: string | undefined): Promise<void> {
  const { skeleton } = contents;
  const needsNoSearch =
    skeleton.hasGivenBones ||
    skeleton.jointCount < MIN_BODY_JOINTS ||
    (skeleton.jointCount <= MAX_JOINTS_TO_CHECK && findPlainBones(skeleton.restJoints()));
  if (needsNoSearch && rig === undefined) return;
  const { chooseRig } = await job.import('its bones', import('./choose-rig.js'));
  await chooseRig(job, contents, rig);
}

/** Once there are two skeletons, `clips.add` may need to bind a clip, and it cannot wait for that code. */
async function addClipBinding(job: LoadJob): Promise<void> {
  if (hasReadFile)
    (await job.import('its clips', import('../assets/binding/clip-binder.js'))).enableClipBinding();
  hasReadFile = true;
}

async function chooseModel(files: readonly File[]): Promise<File> {
  if (files.length === 1) return files[0];
  const { findModel } = await loadCode('loadCharacter', import('./source/find-model.js'));
  return findModel(files);
}

function listFiles(source: Iterable<File>): File[] {
  const files = typeof source?.[Symbol.iterator] === 'function' ? [...source] : [];
  if (files.length > 0 && files.every((file) => isFileData(file) && typeof file.name === 'string'))
    return files;
  throw invalidArgument(
    'loadCharacter',
    'the source',
    'a URL, a path, bytes, a Blob or a list of Files',
    source,
  );
}
