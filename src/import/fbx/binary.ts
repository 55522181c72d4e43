// In: a binary FBX file. Out: its records. Arrays are unpacked last, once their sizes have all passed the limits.
import { quote, type LoadJob } from '../load-job.js';
import type { FBXDocument, FBXNode, FBXProperty } from './babylon.js';
import { ARRAY_ITEM_BYTES, unpackArray, type PackedArray } from './binary-arrays.js';
import {
  addRecord,
  addValue,
  ARRAY_RECORDS,
  checkVersion,
  decodeString,
  IMAGE_RECORD,
  reserveArray,
} from './records.js';

const BYTE_ORDER_AT = 22;
const FIRST_RECORD_AT = 27;
/** From this version on, a record's header has 64-bit sizes. */
const WIDE_VERSION = 7500;
const VALUES_PER_PAUSE = 2048;

export async function readBinary(job: LoadJob, bytes: Uint8Array): Promise<FBXDocument> {
  return new BinaryReader(job, bytes).read();
}

class BinaryReader {
  private readonly view: DataView;
  private readonly isLittleEndian: boolean;
  private readonly arrays: { record: FBXNode; packed: PackedArray }[] = [];
  private at = BYTE_ORDER_AT + 1;
  /** Where the record that is being read ends. */
  private end: number;
  private valuesSincePause = 0;

  constructor(
    private readonly job: LoadJob,
    private readonly bytes: Uint8Array,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.isLittleEndian = !bytes[BYTE_ORDER_AT];
    this.end = bytes.length;
  }

  async read(): Promise<FBXDocument> {
    const { job, arrays } = this;
    if (this.bytes.length < FIRST_RECORD_AT) throw this.truncated();
    const version = this.uint32();
    checkVersion(job, version);
    const nodes = await this.readRecords(version >= WIDE_VERSION);
    for (const [index, { record, packed }] of arrays.entries()) {
      record.properties = [await unpackArray(job, record.name, packed)];
      job.report('parsing', 0.1 + (0.3 * index) / arrays.length);
      await job.pause();
    }
    return { version, nodes };
  }

  /** Each list of records ends with a header of zeros, or where its parent ends. */
  private async readRecords(isWide: boolean): Promise<FBXNode[]> {
    const { job, bytes } = this;
    const size = (): number => (isWide ? Number(this.int64()) : this.uint32());
    const root: FBXNode = { name: '', properties: [], children: [] };
    const open = [{ record: root, end: bytes.length }];
    while (open.length > 0) {
      const parent = open.at(-1)!;
      this.end = parent.end;
      const end = parent.record !== root && this.at === parent.end ? 0 : size();
      if (end === 0) {
        this.at = open.pop()!.end;
        continue;
      }
      const [valueCount, valueBytes] = [size(), size()];
      if (end > bytes.length && parent.record === root) throw this.truncated();
      if (end > parent.end || valueBytes < 0 || this.at + valueBytes >= end) throw this.badRecord();
      const record = addRecord(job, parent.record, this.string(bytes[this.take(1)]));
      this.end = this.at + valueBytes;
      if (this.end > end || valueCount < 0 || valueCount > valueBytes) throw this.badRecord();
      await this.readValues(record, valueCount);
      if (this.at !== this.end) throw this.badRecord();
      open.push({ record, end });
    }
    return root.children;
  }

  private async readValues(record: FBXNode, count: number): Promise<void> {
    const { job } = this;
    // Version 6 writes an array as a run of single values.
    const isRun =
      ARRAY_RECORDS.has(record.name) && 'YIFDL'.includes(String.fromCharCode(this.bytes[this.at]));
    if (isRun) reserveArray(job, record, count, 8);
    const run = isRun ? new Float64Array(count) : undefined;
    this.valuesSincePause++;
    for (let index = 0; index < count; index++) {
      const value = this.readValue(record);
      if (run) run[index] = Number(value?.value);
      else if (value) addValue(job, record, value);
      if (++this.valuesSincePause >= VALUES_PER_PAUSE) await this.pause();
    }
    if (run) record.properties = [{ type: 'float64[]', value: run }];
    if (this.valuesSincePause >= VALUES_PER_PAUSE) await this.pause();
  }

  private pause(): Promise<void> {
    this.valuesSincePause = 0;
    this.job.report('parsing', (0.1 * this.at) / this.bytes.length);
    return this.job.pause();
  }

  /** Undefined for an array, which is filled in later, and for bytes that nothing reads. */
  private readValue(record: FBXNode): FBXProperty | undefined {
    const { bytes, view, isLittleEndian } = this;
    const type = String.fromCharCode(bytes[this.take(1)]);
    switch (type) {
      case 'B':
      case 'C':
      case 'Z':
        return { type: 'int32', value: bytes[this.take(1)] };
      case 'Y':
        return { type: 'int16', value: view.getInt16(this.take(2), isLittleEndian) };
      case 'I':
        return { type: 'int32', value: view.getInt32(this.take(4), isLittleEndian) };
      case 'F':
        return { type: 'float32', value: view.getFloat32(this.take(4), isLittleEndian) };
      case 'D':
        return { type: 'float64', value: view.getFloat64(this.take(8), isLittleEndian) };
      case 'L': {
        const exact = this.int64();
        const value = Number(exact);
        return Number.isSafeInteger(value)
          ? { type: 'int64', value }
          : { type: 'int64', value, raw: String(exact) };
      }
      case 'S':
      case 'R': {
        const length = this.uint32();
        if (record.name !== IMAGE_RECORD && type === 'S')
          return { type: 'string', value: this.string(length) };
        const value = bytes.subarray(this.take(length), this.at);
        return record.name === IMAGE_RECORD ? { type: 'raw', value } : undefined;
      }
      default:
        this.noteArray(record, type);
    }
  }

  private noteArray(record: FBXNode, type: string): void {
    const { job, bytes, isLittleEndian } = this;
    const itemBytes = ARRAY_ITEM_BYTES.get(type);
    if (!itemBytes)
      throw job.damaged(`the record ${quote(record.name)} has a value of the unknown type ${quote(type)}`);
    const [length, encoding, byteLength] = [this.uint32(), this.uint32(), this.uint32()];
    const data = bytes.subarray(this.take(byteLength), this.at);
    if (!ARRAY_RECORDS.has(record.name)) return;
    reserveArray(job, record, length, itemBytes);
    this.arrays.push({ record, packed: { type, length, isDeflated: encoding === 1, isLittleEndian, data } });
  }

  /** Moves past `length` bytes, and returns where they start. */
  private take(length: number): number {
    if (this.at + length > this.end)
      throw this.end === this.bytes.length ? this.truncated() : this.badRecord();
    this.at += length;
    return this.at - length;
  }

  private uint32(): number {
    return this.view.getUint32(this.take(4), this.isLittleEndian);
  }

  private int64(): bigint {
    return this.view.getBigInt64(this.take(8), this.isLittleEndian);
  }

  private string(length: number): string {
    return decodeString(this.bytes, this.take(length), this.at);
  }

  private badRecord(): Error {
    return this.job.damaged(`the sizes of the record near byte ${this.at} do not add up`);
  }

  private truncated(): Error {
    return this.job.error(
      'invalid-file',
      `the file is truncated after ${this.bytes.length} bytes. Copy or export it again.`,
    );
  }
}
