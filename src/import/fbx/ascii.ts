// In: an ASCII FBX file. Out: its records.
//
//   Name: value, value {        A record's values may run over many lines. Only the next "Name:" or a brace ends them.
//     Array: *3 { a: 1,2,3 }    Version 6 has no count and no braces: "Array: 1,2,3".
//   }
import { opening } from '../detect-format.js';
import { quote, type LoadJob } from '../load-job.js';
import { decodeText, textEncoding } from '../text.js';
import type { FBXDocument, FBXNode, FBXProperty } from './babylon.js';
import {
  addRecord,
  addValue,
  ARRAY_RECORDS,
  checkVersion,
  child,
  decodeString,
  IMAGE_RECORD,
  numberAt,
  reserveArray,
} from './records.js';

const [QUOTE, STAR, COMMA, MINUS, POINT, ZERO, COLON, SEMICOLON, OPEN, CLOSE, NEWLINE, RETURN, SPACE] =
  Array.from('"*,-.0:;{}\n\r ', (letter) => letter.charCodeAt(0));
/** 1 for each byte that ends a word or a number. */
const ENDS_WORD = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte <= SPACE || [QUOTE, COMMA, COLON, SEMICOLON, OPEN, CLOSE].includes(byte)),
);
/** A double holds any integer of this many digits, and any power of ten up to it. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const TOKENS_PER_PAUSE = 4096;
/** From this version on, the floats of a key's attributes are written as their bits. */
const FLOAT_BITS_VERSION = 7200;

export async function readAscii(job: LoadJob, file: Uint8Array): Promise<FBXDocument> {
  const bytes = textEncoding(file) === 'utf-8' ? file : new TextEncoder().encode(decodeText(job, file));
  const text = opening(bytes);
  const [, major, minor] = /; FBX (\d)\.(\d)/.exec(text) ?? [];
  const stated = Number(/FBXVersion:\s*(\d+)/.exec(text)?.[1] ?? `${major}${minor}00`);
  if (stated) checkVersion(job, stated);
  const root = await new AsciiReader(job, bytes, !(stated < FLOAT_BITS_VERSION)).read();
  const version =
    numberAt(child(child(root, 'FBXHeaderExtension'), 'FBXVersion')) ?? (stated || FLOAT_BITS_VERSION);
  return { version, nodes: root.children };
}

class AsciiReader {
  private at: number;
  /** The records whose braces are open, outermost first. */
  private readonly open: FBXNode[] = [{ name: '', properties: [], children: [] }];
  /** The record that values go to. */
  private record: FBXNode | undefined = undefined;
  /** Whether that record's values are an array. */
  private isArray = false;
  /** The count after its star. */
  private claimed: number | undefined = undefined;
  private numbers = new Float64Array(1024);
  private numberCount = 0;

  constructor(
    private readonly job: LoadJob,
    private readonly bytes: Uint8Array,
    private readonly hasFloatBits: boolean,
  ) {
    this.at = bytes[0] === 0xef ? 3 : 0;
  }

  async read(): Promise<FBXNode> {
    const { job, bytes, open } = this;
    while (this.at < bytes.length) {
      for (let token = 0; token < TOKENS_PER_PAUSE && this.at < bytes.length; token++) this.readToken();
      job.report('parsing', (0.4 * this.at) / bytes.length);
      await job.pause();
    }
    if (open.length > 1) throw this.truncated();
    this.endValues();
    return open[0];
  }

  private readToken(): void {
    const { bytes, open } = this;
    const byte = bytes[this.at];
    if (byte <= SPACE || byte === COMMA) {
      this.at++;
    } else if (byte === SEMICOLON) {
      while (this.at < bytes.length && bytes[this.at] !== NEWLINE && bytes[this.at] !== RETURN) this.at++;
    } else if (byte === QUOTE) {
      this.readString();
    } else if (byte === OPEN) {
      open.push(this.currentRecord());
      if (this.claimed === undefined) this.endValues();
      this.at++;
    } else if (byte === CLOSE) {
      if (open.length === 1) throw this.damaged('a brace closes nothing');
      this.endValues();
      open.pop();
      this.at++;
    } else {
      this.readWord();
    }
  }

  /** A backslash escapes nothing, as Windows paths show. */
  private readString(): void {
    const { job, bytes } = this;
    const record = this.currentRecord();
    const start = this.at + 1;
    const end = bytes.indexOf(QUOTE, start);
    if (end < 0) throw this.truncated();
    this.at = end + 1;
    if (record.name === IMAGE_RECORD)
      addValue(job, record, { type: 'raw', value: bytes.subarray(start, end) });
    else
      addValue(job, record, {
        type: 'string',
        value: decodeString(bytes, start, end).replaceAll('&quot;', '"'),
      });
  }

  private readWord(): void {
    const { job, bytes } = this;
    const start = this.at;
    let end = start;
    while (end < bytes.length && !ENDS_WORD[bytes[end]]) end++;
    this.at = end;
    if (bytes[end] === COLON) {
      this.at++;
      this.beginRecord(decodeString(bytes, start, end));
    } else if (bytes[start] === STAR) {
      this.claim(parseNumber(bytes, start + 1, end));
    } else if (this.isArray) {
      this.addNumber(start, end);
    } else {
      addValue(job, this.currentRecord(), parseValue(bytes, start, end));
    }
  }

  private beginRecord(name: string): void {
    if (this.claimed !== undefined && name === 'a') return;
    this.endValues();
    this.record = addRecord(this.job, this.open.at(-1)!, name);
    this.isArray = ARRAY_RECORDS.has(name);
  }

  private claim(count: number): void {
    const record = this.currentRecord();
    if (!Number.isInteger(count) || count < 0)
      throw this.damaged(`the array ${quote(record.name)} has no count`);
    if (this.isArray) reserveArray(this.job, record, count, 8);
    this.claimed = count;
    this.isArray = true;
  }

  private addNumber(start: number, end: number): void {
    if (this.numberCount === this.numbers.length) {
      this.job.spend('bytes of decoded data', this.numbers.byteLength);
      const larger = new Float64Array(this.numberCount * 2);
      larger.set(this.numbers);
      this.numbers = larger;
    }
    const value = parseNumber(this.bytes, start, end);
    // C libraries write "1.#INF", "-1.#IND", "inf" and "nan(ind)".
    if (Number.isNaN(value) && !/#|inf|nan|ind/i.test(decodeString(this.bytes, start, end)))
      throw this.damaged(`${quote(decodeString(this.bytes, start, end))} is not a number`);
    this.numbers[this.numberCount++] = value;
  }

  private endValues(): void {
    const { record, claimed, numberCount } = this;
    if (record && claimed !== undefined && claimed !== numberCount)
      throw this.damaged(`the array ${quote(record.name)} has ${numberCount} numbers, and claims ${claimed}`);
    if (record && numberCount > 0 && ARRAY_RECORDS.has(record.name)) {
      if (claimed === undefined) reserveArray(this.job, record, numberCount, 8);
      const numbers = this.numbers.subarray(0, numberCount);
      record.properties = [
        record.name === 'KeyAttrDataFloat' && this.hasFloatBits
          ? { type: 'float32[]', value: new Float32Array(new Int32Array(numbers).buffer) }
          : { type: 'float64[]', value: numbers.slice() },
      ];
    }
    this.record = this.claimed = undefined;
    this.isArray = false;
    this.numberCount = 0;
  }

  private currentRecord(): FBXNode {
    if (!this.record) throw this.damaged('a value belongs to no record');
    return this.record;
  }

  private damaged(problem: string): Error {
    const { bytes } = this;
    if (this.at >= bytes.length) return this.truncated();
    let line = 1;
    for (let at = bytes.indexOf(NEWLINE); at >= 0 && at < this.at; at = bytes.indexOf(NEWLINE, at + 1))
      line++;
    return this.job.damaged(`at line ${line}, ${problem}`);
  }

  private truncated(): Error {
    return this.job.error('invalid-file', 'the file is truncated. Copy or export it again.');
  }
}

/** A number, or a bare word such as `Y`. */
function parseValue(bytes: Uint8Array, start: number, end: number): FBXProperty {
  const value = parseNumber(bytes, start, end);
  if (Number.isNaN(value)) return { type: 'string', value: decodeString(bytes, start, end) };
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return { type: 'float64', value };
  // An object's id may have more digits than a double holds.
  return { type: 'int64', value, raw: decodeString(bytes, start, end) };
}

/** As `Number` does, but without making a string of a plain decimal. */
function parseNumber(bytes: Uint8Array, start: number, end: number): number {
  const isNegative = bytes[start] === MINUS;
  let [digits, digitCount, pointAt] = [0, 0, -1];
  for (let at = isNegative ? start + 1 : start; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9 && digitCount < EXACT_DIGITS) {
      digits = digits * 10 + digit;
      digitCount++;
    } else if (bytes[at] === POINT && pointAt < 0) {
      pointAt = digitCount;
    } else {
      return Number(decodeString(bytes, start, end));
    }
  }
  if (digitCount === 0) return NaN;
  return (isNegative ? -digits : digits) / POWERS_OF_TEN[pointAt < 0 ? 0 : digitCount - pointAt];
}
