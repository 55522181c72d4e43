import type { PhalanxError } from '../../common/errors.js';
import { quote, type LoadJob } from '../load-job.js';
import { decode, decodeText, textEncoding } from '../text.js';

/** A line's end may be CRLF, LF or CR; CR CR LF comes of converting a file twice. */
const LINE = /([^\r\n]*)(?:\r\r\n|\r\n|\r|\n|$)/y;
const WORD = /[{}:]|[^\s{}:]+/y;
const NAME = /[^{]*/y;
const COMMENT = /^(#|\/\/)/;
/** Whitespace, zero-width letters that pasting leaves, padding, and DOS's end-of-file mark. */
// eslint-disable-next-line no-control-regex
const BLANKS = /[\0\x1a\u200b\ufeff]/g;

/** A long capture does not fit in one string, so it is decoded in pieces. The first piece holds the hierarchy. */
const FIRST_PIECE_BYTES = 2 ** 24;
const PIECE_BYTES = 2 ** 20;
const LINE_FEED = 10;

/** The length of the whole lines that cover the first `minLength` bytes of UTF-8. */
function pieceLength(bytes: Uint8Array, minLength: number): number {
  return bytes.indexOf(LINE_FEED, minLength) + 1 || bytes.length;
}

/** Reads a BVH file by words or by lines, and knows which line it is on. */
export class BvhText {
  /** Counted from 1. */
  line = 0;
  private next = 0;
  /** What is left of the present line, with no leading space. */
  private rest = '';
  private text: string;
  private undecoded: Uint8Array;

  constructor(
    readonly job: LoadJob,
    bytes: Uint8Array,
  ) {
    const length = textEncoding(bytes) === 'utf-8' ? pieceLength(bytes, FIRST_PIECE_BYTES) : bytes.length;
    this.text = decodeText(job, bytes.subarray(0, length));
    this.undecoded = bytes.subarray(length);
  }

  /** At most this many characters lie past the present line. */
  get remaining(): number {
    return this.text.length - this.next + this.undecoded.length;
  }

  error(problem: string, line = this.line): PhalanxError {
    return this.job.error('invalid-file', `line ${line}: ${problem}. Correct the file, or export it again.`);
  }

  unexpected(expected: string, word: string | undefined): PhalanxError {
    return this.error(
      `expected ${expected}, but ${word === undefined ? 'the file ends' : `found ${quote(word)}`}`,
    );
  }

  /** The rest of this line, or the next one that is not blank. Undefined at the end. */
  restOfLine(): string | undefined {
    if (!this.fill()) return undefined;
    const { rest } = this;
    this.rest = '';
    return rest;
  }

  /** The next word, brace or colon, on whatever line. */
  word(): string | undefined {
    return this.fill() ? this.take(WORD) : undefined;
  }

  /** Skips the next word if it is `keyword` in any letter case. */
  skip(keyword: string): boolean {
    if (!this.fill()) return false;
    const { rest } = this;
    if (this.take(WORD).toUpperCase() === keyword) return true;
    this.rest = rest;
    return false;
  }

  expect(keyword: string): void {
    if (!this.skip(keyword)) throw this.unexpected(`"${keyword}"`, this.word());
  }

  /** Up to a brace or the end of this line, so it may hold spaces. */
  name(): string {
    return this.take(NAME)
      .trim()
      .replace(/^"(.*)"$/, '$1');
  }

  number(what: string): number {
    return this.parseNumber(what, this.word());
  }

  /** Also with the decimal comma and the minus sign that some locales write, and Fortran's exponent. */
  parseNumber(what: string, word: string | undefined): number {
    let value = Number(word);
    if (Number.isNaN(value) && word)
      value = Number(
        word
          .replace(/,(?=\d)/, '.')
          .replaceAll('−', '-')
          .replace(/d/i, 'e'),
      );
    if (!Number.isFinite(Math.fround(value))) throw this.unexpected(`a finite number for ${what}`, word);
    return value;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = 0;
    const [taken] = pattern.exec(this.rest)!;
    this.rest = this.rest.slice(taken.length).trimStart();
    return taken;
  }

  private decodeNextPiece(): void {
    const length = pieceLength(this.undecoded, PIECE_BYTES);
    this.job.check('bytes of text', length);
    this.text = decode(this.undecoded.subarray(0, length), 'utf-8');
    this.undecoded = this.undecoded.subarray(length);
    this.next = 0;
  }

  private fill(): boolean {
    while (this.rest === '' || COMMENT.test(this.rest)) {
      if (this.remaining === 0) return false;
      if (this.next === this.text.length) this.decodeNextPiece();
      LINE.lastIndex = this.next;
      this.rest = LINE.exec(this.text)![1].replace(BLANKS, '').trim();
      this.next = LINE.lastIndex;
      this.line++;
    }
    return true;
  }
}
