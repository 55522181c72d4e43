import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';

/** Inlines `*.wgsl?raw` without its comments, which are a third of the shaders' size once compressed. */
export function wgslPlugin(): Plugin {
  return {
    name: 'phalanx-wgsl',
    enforce: 'pre',
    load(id) {
      if (!id.endsWith('.wgsl?raw')) return undefined;
      const code = readFileSync(id.slice(0, -'?raw'.length), 'utf8')
        .replace(/[ \t]*\/\/.*/g, '')
        .replace(/(\r?\n)+/g, '\n');
      return `export default ${JSON.stringify(code)};`;
    },
  };
}
