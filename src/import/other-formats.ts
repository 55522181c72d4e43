// Says what a file is when it is in no format that can be read. Loaded only for such a file.
import { opening } from './detect-format.js';

const EXPORT = 'Export it as glTF 2.0 (.glb), for example from Blender';

/** Files that people pass by mistake: a pattern for the file's start, what the file is, and the remedy. */
const OTHER_FORMATS: readonly (readonly [RegExp, string, string])[] = [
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

/** The problem and the remedy, for an error's message. */
export function describeUnreadable(bytes: Uint8Array): string {
  if (bytes.length === 0) return 'the file is empty. Copy or export it again.';
  if (bytes[0] === 0x1f && bytes[1] === 0x8b)
    return 'this is gzip data. Unpack it, or serve it with "Content-Encoding: gzip".';
  const text = opening(bytes);
  const other = OTHER_FORMATS.find(([pattern]) => pattern.test(text));
  if (other) return `this is ${other[1]}. ${other[2]}.`;
  if (['glTF', 'Kaydara FBX'].some((start) => start.startsWith(text)) && bytes.length < 11)
    return 'the file is truncated. Copy or export it again.';
  return `this is not a glTF, FBX, VRM, VRMA or BVH file. ${EXPORT}.`;
}
