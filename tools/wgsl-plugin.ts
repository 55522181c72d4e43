import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';

/** Users are handed the first folder as `drawing.wgsl`, and the others are spliced into a renderer's own shaders. */
const KEEPS_SPACES =
  /\/shaders\/(drawing\/|adapter-support\/(record|dissolve|fine-skinning)\.wgsl|babylon\/)/;
const WORD = /\p{XIDC}/u;
const OPERATOR = /[-+*/%&|^<>=!]/;

/** Drops the white space that parts no two tokens. Each function and struct keeps a line of its own, for a compiler's messages. */
export function dropSpaces(code: string): string {
  return code.replace(/(?<=(\S))\s+(?=(\S))/gu, (space, before: string, after: string) => {
    if (before === '}' && space.endsWith('\n') && after !== '}') return '\n';
    return [WORD, OPERATOR].some((kind) => kind.test(before) && kind.test(after)) ? ' ' : '';
  });
}

/** A shader file's text as it is shipped: without comments and blank lines, and mostly without spaces. */
export function loadWgsl(path: string): string {
  const code = readFileSync(path, 'utf8')
    .replace(/[ \t]*\/\/.*/g, '')
    .replace(/(\r?\n)+/g, '\n');
  return KEEPS_SPACES.test(path) ? code : dropSpaces(code);
}

/** Inlines `*.wgsl?raw` as `loadWgsl` gives it. The tests run the same text that is shipped. */
export function wgslPlugin(): Plugin {
  return {
    name: 'phalanx-wgsl',
    enforce: 'pre',
    load(id) {
      if (!id.endsWith('.wgsl?raw')) return undefined;
      return `export default ${JSON.stringify(loadWgsl(id.slice(0, -'?raw'.length)))};`;
    },
  };
}
