import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Plugin } from 'vite';

const PACKAGE = 'wgpu-matrix';
const PREFIX = `\0${PACKAGE}/`;
const KINDS = ['mat3', 'mat4', 'quat', 'vec2', 'vec3', 'vec4'];
/** By the suffix of a namespace's name. */
const ARRAYS: Readonly<Record<string, string>> = { '': 'Float32Array', d: 'Float64Array', n: 'Array' };

/**
 * Builds wgpu-matrix into the library in a form that can be tree-shaken. The package makes its functions inside one
 * factory for each kind of value, so a bundler must keep them all. Here each factory's body becomes a module for each
 * kind of array. The functions themselves are not changed.
 */
export function matrixPlugin(): Plugin {
  return {
    name: 'phalanx-matrix',
    enforce: 'pre',
    resolveId(source) {
      if (source === PACKAGE) return `${PREFIX}index`;
      return source.startsWith(PREFIX) ? source : undefined;
    },
    load(id) {
      if (!id.startsWith(PREFIX)) return undefined;
      const name = id.slice(PREFIX.length);
      return { code: name === 'index' ? indexModule() : namespaceModule(name), moduleSideEffects: false };
    },
  };
}

function indexModule(): string {
  // Plain-array mat3s need padding that only the package's own constructor gives them.
  const names = KINDS.flatMap((kind) => Object.keys(ARRAYS).map((suffix) => kind + suffix));
  return names
    .filter((name) => name !== 'mat3n')
    .map((name) => `export * as ${name} from ${JSON.stringify(PREFIX + name)};`)
    .join('\n');
}

function namespaceModule(name: string): string {
  const folder = dirname(createRequire(import.meta.url).resolve(PACKAGE));
  const source = readFileSync(join(folder, 'wgpu-matrix.module.js'), 'utf8');
  const find = (pattern: string): string[] => {
    const found = new RegExp(pattern, 'ms').exec(source);
    if (!found) throw new Error(`${PACKAGE} no longer has ${pattern}. Update tools/matrix-plugin.ts.`);
    return found.slice(1);
  };
  const [kind, suffix] = [name.slice(0, 4), name.slice(4)];
  const [tag] = find(`^ +${kind}: getAPI(\\S*)\\(\\w+Ctor\\)`);
  const [body, exported] = find(
    `^function getAPIImpl${tag.replace('$', '\\$')}\\(Ctor\\) \\{(.*?)^ {4}return (\\{.*?\\});`,
  );
  return [
    `/*! ${find('^/\\* (wgpu-matrix@.*?) \\*/')}, (c) Gregg Tavares */`,
    `const EPSILON = ${find('^let EPSILON = (.*?);')};`,
    body
      .replace(
        /const (\w+) = getAPI\S*\(Ctor\);/g,
        (_, other) => `import * as ${other} from ${JSON.stringify(PREFIX + other + suffix)};`,
      )
      .replace(/^( {4}const \w+ = )(?=[\w. ]+\()/gm, '$1/* @__PURE__ */ ')
      .replaceAll('new Ctor(', `new ${ARRAYS[suffix]}(`),
    `export ${exported};`,
  ].join('\n');
}
