// In: a file's first bytes. Out: its format.
import { decode } from './text.js';

export type Format = 'glb' | 'gltf' | 'bvh' | 'fbx';

/** Enough for a BVH's heading to be found after a long comment. */
export const BYTES_TO_DETECT = 8192;

/** The start of a file, as text. */
export function opening(bytes: Uint8Array): string {
  return decode(bytes.subarray(0, BYTES_TO_DETECT)).trimStart();
}

/** The format by the first bytes alone; undefined if it is none that can be read. */
export function findFormat(bytes: Uint8Array): Format | undefined {
  const text = opening(bytes);
  if (bytes[0] === 0x67 && text.startsWith('glTF')) return 'glb';
  if (text.startsWith('{')) return 'gltf';
  if (/^(Kaydara FBX|; FBX|FBXHeaderExtension:)/m.test(text)) return 'fbx';
  return /^[ \t]*(HIERARCHY\b|ROOT\b[^{]{0,200}\{)/im.test(text) ? 'bvh' : undefined;
}
