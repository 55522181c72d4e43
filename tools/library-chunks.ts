import { join, relative } from 'node:path';
import type { Rolldown } from 'vite';

const SOURCE = join(import.meta.dirname, '../src');
/** Every running program needs all that the first two import. The last is too small to be worth a request. */
const ROOTS = ['crowd/engine.ts', 'load-character.ts', 'common/angles.ts'].map((path) => join(SOURCE, path));
/** Reached through the package's index, but used only by retargeting. */
const PLAIN_ARRAY_MATHS = /^\0wgpu-matrix\/\w+n$/;

const slashed = (path: string): string => path.replaceAll('\\', '/');

/**
 * Names the file of the built library that a module goes in. Most have their own, so that a user's bundler can drop
 * them or load them late. What every program needs shares one: a bundler may otherwise cut it into a piece for each
 * mix of on-demand parts that import it, as Vite does once a page has a top-level `await`.
 */
export function libraryChunks(): (id: string, graph: Rolldown.ChunkingContext) => string | null {
  const core = new Set<string>();
  return (id, graph) => {
    if (core.size === 0) {
      for (const root of ROOTS) core.add(slashed(root));
      for (const member of core) graph.getModuleInfo(member)?.importedIds.forEach((other) => core.add(other));
    }
    if (core.has(id) && !PLAIN_ARRAY_MATHS.test(id)) return 'core';
    // The bundler names entry points itself.
    if (graph.getModuleInfo(id)?.isEntry) return null;
    const path = id.startsWith('\0') ? `vendor/${id.slice(1)}` : slashed(relative(SOURCE, id));
    return path.replace(/^\.\.\/|\.ts$|\?raw$/g, '');
  };
}
