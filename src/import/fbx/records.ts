// An FBX file, binary or ASCII, is a tree of records: a name, a list of values, and child records. `binary.ts` and
// `ascii.ts` build the tree that Babylon.js's parsers would. Those cannot pause, and allocate whatever a file claims.
import type { LoadJob } from '../load-job.js';
import type { FBXArrayValue, FBXNode, FBXProperty } from './babylon.js';

/** The records that hold one array of numbers that we read. Other arrays, such as edges and tangents, are skipped. */
export const ARRAY_RECORDS: ReadonlySet<string> = new Set([
  ...['Vertices', 'PolygonVertexIndex', 'Normals', 'NormalsIndex', 'UV', 'UVIndex', 'Colors', 'ColorIndex'],
  ...['Materials', 'TextureId', 'Indexes', 'Weights', 'Transform', 'TransformLink', 'FullWeights'],
  ...['KeyTime', 'KeyValueFloat', 'KeyAttrFlags', 'KeyAttrDataFloat', 'KeyAttrRefCount'],
]);

/** The record that holds an embedded image. Its values stay views of the file's bytes. */
export const IMAGE_RECORD = 'Content';

/** About what a record and a value take as JavaScript objects. */
const BYTES_PER_RECORD = 256;
const BYTES_PER_VALUE = 64;
/** A longer name or string is no part of a character, and is cut short. */
const MAX_STRING_BYTES = 4096;
const OLDEST_VERSION = 6000;
const EMPTY = new Float64Array(0);

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function checkVersion(job: LoadJob, version: number): void {
  if (version >= OLDEST_VERSION) return;
  throw job.error(
    'invalid-file',
    `this is FBX version ${version}, and the oldest that can be read is ${OLDEST_VERSION}. Export it again as FBX 2011 or later, or convert it with Autodesk's FBX Converter.`,
  );
}

export function addRecord(job: LoadJob, parent: FBXNode, name: string): FBXNode {
  job.spend('bytes of decoded data', BYTES_PER_RECORD);
  const record = { name, properties: [], children: [] };
  parent.children.push(record);
  return record;
}

export function addValue(job: LoadJob, record: FBXNode, value: FBXProperty): void {
  job.spend('bytes of decoded data', BYTES_PER_VALUE);
  record.properties.push(value);
}

/** Refuses an array of `length` numbers that is past a limit. Call it before allocating. */
export function reserveArray(job: LoadJob, record: FBXNode, length: number, bytesEach: number): void {
  if (record.name === 'Vertices') job.check('vertices', length / 3);
  if (record.name === 'PolygonVertexIndex') job.check('triangles', length / 3);
  if (record.name === 'KeyTime') job.check('keys', length);
  job.spend('bytes of decoded data', length * bytesEach);
}

/** The format says UTF-8, but older exporters write the system's code page. */
export function decodeString(bytes: Uint8Array, start: number, end: number): string {
  const stop = Math.min(end, start + MAX_STRING_BYTES);
  let text = '';
  let at = start;
  // Most strings are a few ASCII letters, for which a TextDecoder is slow.
  for (; at < stop && bytes[at] < 0x80; at++) text += String.fromCharCode(bytes[at]);
  if (at === stop) return text;
  // A copy, since browsers refuse to decode shared memory.
  const copy = new Uint8Array(bytes.subarray(start, stop));
  try {
    return utf8.decode(copy);
  } catch {
    return new TextDecoder('windows-1252').decode(copy);
  }
}

export function child(record: FBXNode | undefined, name: string): FBXNode | undefined {
  return record?.children.find((other) => other.name === name);
}

/** Empty if the value is no string. */
export function textAt(record: FBXNode | undefined, index = 0): string {
  const value = record?.properties[index]?.value;
  return typeof value === 'string' ? value : '';
}

export function numberAt(record: FBXNode | undefined, index = 0): number | undefined {
  const value = record?.properties[index]?.value;
  return typeof value === 'number' ? value : undefined;
}

/** The numbers of a child that is one of `ARRAY_RECORDS`. Empty if there is none. */
export function arrayOf(record: FBXNode | undefined, name: string): FBXArrayValue {
  const value = child(record, name)?.properties[0]?.value;
  return typeof value === 'object' ? value : EMPTY;
}
