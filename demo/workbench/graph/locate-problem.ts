// In: a graph's text and the engine's message about it. Out: the characters that the message is about.

import { capitalized } from '../words.js';

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Problem extends Span {
  /** The message without its leading path. */
  readonly text: string;
}

/** A JSON value in the text. */
interface Value extends Span {
  readonly members: Map<string, Value>;
  /** The key before it, in an object. */
  key?: Span;
}

/** A string, a number, a word or any other character. */
export const JSON_TOKEN = /"(?:[^"\\\n]|\\.)*"|-?\d[\d.eE+-]*|\w+|\S/g;
const PATH_STEP = /\.([\w$]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]/g;
const PATH = new RegExp(`^graph((?:${PATH_STEP.source})*):? `);
/** Far deeper than a graph may be, and far from the end of the stack. */
const DEEPEST = 1000;

export function locateProblem(text: string, message: string): Problem {
  const root = scan(text);
  if ('text' in root) return root;
  const [prefix = '', path = ''] = PATH.exec(message) ?? [];
  let value = root;
  let last = '';
  for (const [, field, index, quoted] of path.matchAll(PATH_STEP)) {
    const key = field ?? index ?? JSON.parse(quoted);
    // A path names a blend's point, and then goes on into the node that is its second half.
    const owner = field && last === 'point' ? value.members.get('1') : value;
    // The text may be a bare node, which parseGraph has since put under a "root".
    const next = owner?.members.get(key) ?? (value === root && key === 'root' ? root : undefined);
    if (!next) break;
    last = index && last === 'points' ? 'point' : key;
    value = next;
  }
  const problem = message.slice(prefix.length);
  const { start, end } =
    findQuoted(text, value, /"(?:[^"\\]|\\.)*"/.exec(problem)?.[0]) ?? headOf(text, value);
  return { start, end, text: capitalized(problem) };
}

/** A message that quotes a name is about the nearest key or value that spells it. */
function findQuoted(text: string, within: Value, quoted?: string): Span | undefined {
  const queue = [within];
  for (const value of queue) {
    const spans = value.key && value !== within ? [value, value.key] : [value];
    const found = spans.find(
      ({ start, end }) => end - start === quoted?.length && text.startsWith(quoted, start),
    );
    if (found) return found;
    for (const member of value.members.values()) queue.push(member);
  }
  return undefined;
}

/** A value's first line, with its key. */
function headOf(text: string, { key, start, end }: Value): Span {
  const lineEnd = text.indexOf('\n', start);
  return { start: key?.start ?? start, end: lineEnd < 0 ? end : Math.min(end, lineEnd) };
}

/** `JSON.parse` keeps no positions, and browsers do not agree on how to give an error's. */
function scan(text: string): Value | Problem {
  const tokens = [...text.matchAll(JSON_TOKEN)];
  let at = 0;
  const spanOf = (index: number): Span => {
    const token = tokens[Math.min(index, tokens.length - 1)];
    return token ? { start: token.index, end: token.index + token[0].length } : { start: 0, end: 0 };
  };
  const take = (wanted: string): boolean => tokens[at]?.[0] === wanted && ++at > 0;
  const expect = (isThere: boolean, what: string): void => {
    if (!isThere) throw new SyntaxError(`Expected ${what} ${at < tokens.length ? 'here' : 'after this'}.`);
  };
  const readPlain = (what: string, start: RegExp): unknown => {
    const token = tokens[at]?.[0] ?? '';
    expect(start.test(token) && isJson(token), what);
    at++;
    return JSON.parse(token);
  };
  const read = (depth: number): Value => {
    const { start } = spanOf(at);
    const members = new Map<string, Value>();
    const close = take('{') ? '}' : take('[') ? ']' : undefined;
    expect(depth < DEEPEST, 'less nesting');
    if (!close) readPlain('a value', /./);
    else if (!take(close)) {
      do {
        const key = close === '}' ? spanOf(at) : undefined;
        const name = key ? readPlain('a name in double quotes', /^"/) : members.size;
        if (key) expect(take(':'), 'a colon');
        members.set(String(name), { ...read(depth + 1), key });
      } while (take(','));
      expect(take(close), `a comma or ${close}`);
    }
    return { start, end: spanOf(at - 1).end, members };
  };
  try {
    const root = read(0);
    expect(at === tokens.length, 'the end of the graph');
    return root;
  } catch (error) {
    return { ...spanOf(at), text: (error as Error).message };
  }
}

function isJson(token: string): boolean {
  try {
    JSON.parse(token);
    return true;
  } catch {
    return false;
  }
}
