// In: the bytes of a .glb or .gltf file. Out: its parsed JSON, and a GLB's binary chunk.
import type { LoadJob } from '../load-job.js';
import { decodeText } from '../text.js';

export interface Container {
  readonly json: unknown;
  /** A GLB's own buffer. */
  readonly binary?: Uint8Array;
}

const HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;
/** `JSON.parse` takes a few milliseconds for this much text. Only a library of many clips has more. */
const MAX_CHARS_AT_ONCE = 1 << 19;

export async function readGltfText(job: LoadJob, bytes: Uint8Array): Promise<Container> {
  const text = decodeText(job, bytes);
  await job.pause();
  // Some exporters pad a GLB's JSON with zeros rather than spaces.
  let end = text.length;
  while (text[end - 1] === '\0') end--;
  try {
    if (end <= MAX_CHARS_AT_ONCE) return { json: JSON.parse(text.slice(0, end)) };
    const { parseJson } = await job.import('long JSON', import('./parse-json.js'));
    return { json: await parseJson(job, text.slice(0, end)) };
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw job.damaged('its JSON is truncated or malformed', cause);
  }
}

export async function readGlb(job: LoadJob, bytes: Uint8Array): Promise<Container> {
  const need = (length: number): void => {
    if (length <= bytes.length) return;
    const problem = `the file is truncated: it has ${bytes.length} of at least ${length} bytes. Copy or download it again.`;
    throw job.error('invalid-file', problem);
  };
  need(HEADER_BYTES + CHUNK_HEADER_BYTES);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const version = view.getUint32(4, true);
  if (version !== 2)
    throw job.error('invalid-file', `this is GLB version ${version}. Convert it to glTF 2.0.`);
  const statedLength = view.getUint32(8, true);

  const chunks = new Map<number, Uint8Array>();
  let at = HEADER_BYTES;
  // The JSON is the first chunk and the buffer the second. Any others belong to extensions.
  for (let chunk = 0; chunk < 2 && at + CHUNK_HEADER_BYTES <= bytes.length; chunk++) {
    const type = view.getUint32(at + 4, true);
    if (type !== (chunk === 0 ? JSON_CHUNK : BINARY_CHUNK)) break;
    const start = at + CHUNK_HEADER_BYTES;
    at = start + view.getUint32(at, true);
    if (at > bytes.length) need(Math.max(at, statedLength));
    chunks.set(type, bytes.subarray(start, at));
    // Padding that the chunk's length leaves out.
    while (at % 4 !== 0 && bytes[at] === 0x20 && bytes[at + 4] !== 0x42) at++;
  }
  const json = chunks.get(JSON_CHUNK);
  if (!json) throw job.damaged('its first chunk is not JSON');
  if (!chunks.has(BINARY_CHUNK)) need(statedLength);
  if (statedLength !== bytes.length) {
    job.warn(`The header states ${statedLength} bytes, but the file has ${bytes.length}.`);
  }
  return { ...(await readGltfText(job, json)), binary: chunks.get(BINARY_CHUNK) };
}
