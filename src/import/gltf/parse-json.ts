// JSON.parse in slices. A library of clips has megabytes of JSON, nearly all of it in glTF's top-level lists,
// so those are cut between entries and parsed a few entries at a time.
import type { LoadJob } from '../load-job.js';

const CHARS_PER_SLICE = 1 << 16;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '"\\,[]{}',
  (letter) => letter.charCodeAt(0),
);

/** Throws a SyntaxError for text that is not JSON. */
export async function parseJson(job: LoadJob, text: string): Promise<unknown> {
  if (text.length <= CHARS_PER_SLICE || !text.trimStart().startsWith('{')) return JSON.parse(text);
  const lists: unknown[][] = [];
  /** The text so far, with the nth top-level list written as `[n]`. */
  let outline = '';
  /** Where the text starts that is in neither `outline` nor `lists` yet. */
  let from = 0;
  let list: unknown[] | undefined;
  let depth = 0;
  let at = 0;

  const scanTo = (end: number): void => {
    for (; at < end; at++) {
      const letter = text.charCodeAt(at);
      if (letter === QUOTE) {
        at = endOfString(text, at);
      } else if (letter === OPEN_LIST || letter === OPEN_OBJECT) {
        if (++depth !== 2 || letter !== OPEN_LIST) continue;
        outline += `${text.slice(from, at + 1)}${lists.length}`;
        lists.push((list = []));
        from = at + 1;
      } else if (letter === CLOSE_LIST || letter === CLOSE_OBJECT) {
        if (depth-- !== 2 || !list) continue;
        takeEntries(list);
        list = undefined;
        from = at;
      } else if (letter === COMMA && list && depth === 2 && at - from >= CHARS_PER_SLICE) {
        takeEntries(list);
        from = at + 1;
      }
    }
  };
  const takeEntries = (into: unknown[]): void => {
    for (const entry of JSON.parse(`[${text.slice(from, at)}]`)) into.push(entry);
  };

  while (at < text.length) {
    scanTo(Math.min(at + CHARS_PER_SLICE, text.length));
    await job.pause();
  }
  if (depth > 0) throw new SyntaxError('Unexpected end of JSON');
  const root = JSON.parse(outline + text.slice(from)) as Record<string, unknown>;
  return Object.fromEntries(
    Object.entries(root).map(([key, value]) => [key, Array.isArray(value) ? lists[value[0]] : value]),
  );
}

/** The index of the quote that closes the string opened at `start`, or else the end of the text. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
