// In: a file's first bytes. Out: its format, or an error that says what the file is instead.
import type { LoadJob } from './load-job.js';
import { decode } from './text.js';

export type Format = 'glb' | 'gltf' | 'bvh';

/** Enough for a BVH's heading to be found after a long comment. */
export const BYTES_TO_DETECT = 8192;

const EXPORT = 'Export it as glTF 2.0 (.glb), for example from Blender';

/** Files that people pass by mistake: a pattern for the file's start, what the file is, and the remedy. */
const OTHER_FORMATS: readonly (readonly [RegExp, string, string])[] = [
  [/^Kaydara FBX|^; FBX|FBXHeaderExtension/, 'an FBX file', `${EXPORT} or FBX2glTF`],
  [/<COLLADA/, 'a COLLADA file', EXPORT],
  [
    /^<(!--|!doctype html|html|head|body|script|meta|title|h1)/i,
    'an HTML page',
    "Check the URL: servers often answer a wrong path with an error page or the site's index.html",
  ],
  [
    /^<(\?xml|Error)/,
    'an XML document',
    'Check the URL: storage services answer in XML when they refuse a request',
  ],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer', 'Run "git lfs pull" to get the real file'],
  [/^PK[^A-Za-z]{2}/, 'a ZIP archive (or a USDZ file)', 'Unpack it and load the model inside'],
  [/^BLENDER/, 'a Blender file', 'Export it as glTF 2.0 (.glb)'],
  [/^PXR-USDC|^#usda/, 'a USD file', EXPORT],
  [/^PMX |^Vocaloid Motion/, 'a MikuMikuDance file', EXPORT],
  [/^(mtllib|v -?[\d.]+) /m, 'an OBJ file, which holds no skeleton', EXPORT],
  [/^.PNG|^.{2,6}(JFIF|Exif)|^GIF8|^RIFF.{1,4}WEBP/s, 'an image', 'Load the model that uses it'],
];

function opening(bytes: Uint8Array): string {
  return decode(bytes.subarray(0, BYTES_TO_DETECT)).trimStart();
}

/** The format by the first bytes alone; undefined if it is none that can be read. */
export function findFormat(bytes: Uint8Array): Format | undefined {
  const text = opening(bytes);
  if (bytes[0] === 0x67 && text.startsWith('glTF')) return 'glb';
  if (text.startsWith('{')) return 'gltf';
  return /^[ \t]*(HIERARCHY\b|ROOT\b[^{]{0,200}\{)/im.test(text) ? 'bvh' : undefined;
}

/** Like `findFormat`, but throws an error that says what the file is instead. */
export function detectFormat(job: LoadJob, bytes: Uint8Array): Format {
  const format = findFormat(bytes);
  if (format) return format;
  const refuse = (problem: string): Error => job.error('invalid-file', problem);
  if (bytes.length === 0) throw refuse('the file is empty. Copy or export it again.');
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
    throw refuse('this is gzip data. Unpack it, or serve it with "Content-Encoding: gzip".');
  }
  const text = opening(bytes);
  const other = OTHER_FORMATS.find(([pattern]) => pattern.test(text));
  if (other) throw refuse(`this is ${other[1]}. ${other[2]}.`);
  if (bytes.length < 4 && 'glTF'.startsWith(text))
    throw refuse('the file is truncated. Copy or export it again.');
  throw refuse(`this is not a glTF, VRM, VRMA or BVH file. ${EXPORT}.`);
}
