import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';
import { minifyWgsl, stripComments } from './minify-wgsl.js';

/** Users are handed the first two as `drawing.wgsl`, and the others are fragments in a host renderer's dialect. */
const READ_BY_OTHERS = /\/shaders\/(cells\.wgsl|skinning\.wgsl|hosts\/)/;

/** A shader file's text as it is shipped. `path` is absolute. */
export function loadWgsl(path: string): string {
  const source = readFileSync(path, 'utf8');
  return READ_BY_OTHERS.test(path) ? stripComments(source) : minifyWgsl(source);
}

/** Inlines `*.wgsl?raw`, minified. The tests run the same text that is shipped. */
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
