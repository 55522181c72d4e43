import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';
import { minifyWgsl, stripComments } from './minify-wgsl.js';

/** Users are handed the first as `drawing.wgsl`, and the others are fragments in a host renderer's dialect. */
const READ_BY_OTHERS = /\/shaders\/(skinning\.wgsl|hosts\/)/;

/** Inlines `*.wgsl?raw`, minified. The tests run the same text that is shipped. */
export function wgslPlugin(): Plugin {
  return {
    name: 'phalanx-wgsl',
    enforce: 'pre',
    load(id) {
      if (!id.endsWith('.wgsl?raw')) return undefined;
      const source = readFileSync(id.slice(0, -'?raw'.length), 'utf8');
      const code = READ_BY_OTHERS.test(id) ? stripComments(source) : minifyWgsl(source);
      return `export default ${JSON.stringify(code)};`;
    },
  };
}
