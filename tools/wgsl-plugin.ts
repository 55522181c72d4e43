import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';

/** Users are handed the first two as `drawing.wgsl`, and the others are spliced into a renderer's own shaders. */
const KEEPS_INDENTATION = /\/shaders\/(common\/cells\.wgsl|skinning\.wgsl|babylon\/)/;

/** A shader file's text as it is shipped: without comments and blank lines, and mostly without indentation. */
export function loadWgsl(path: string): string {
  const code = readFileSync(path, 'utf8')
    .replace(/[ \t]*\/\/.*/g, '')
    .replace(/(\r?\n)+/g, '\n');
  return KEEPS_INDENTATION.test(path) ? code : code.replace(/^ +/gm, '');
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
