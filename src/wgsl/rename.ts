import { replaceInCode } from './comments.js';

/** A closing brace, an attribute whose arguments are fixed words, or a word with any `.` or `@` before it. */
const TOKEN = /\}|@\s*(?:builtin|interpolate|diagnostic)\s*\([^)]*\)|([.@]\s*)?(\p{XIDC}+)(?=(\s*:)?)/gu;

/**
 * Passes each identifier through `rename`, which returns undefined to keep it. Struct members, swizzles, attribute
 * names and comments are never renamed. A local variable is renamed like a module-scope name that it shadows.
 */
export function renameIdentifiers(source: string, rename: (name: string) => string | undefined): string {
  let isInStruct = false;
  return replaceInCode(source, TOKEN, ([token, prefix, word, colon]) => {
    if (token === 'struct' || token === '}') isInStruct = token === 'struct';
    const isIdentifier = word && !prefix && !(isInStruct && colon) && !/^\d/.test(word);
    return isIdentifier ? rename(word) : undefined;
  });
}
