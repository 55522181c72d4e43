import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

/**
 * Lets tests run on another release of three.js or Babylon.js. If PHALANX_HOST_FOLDER is set, the dependencies of
 * that folder's package.json are taken from there.
 */
export function hostPlugin(): Plugin | undefined {
  const folder = process.env.PHALANX_HOST_FOLDER;
  if (!folder) return undefined;
  const manifest = join(folder, 'package.json');
  const names = Object.keys(JSON.parse(readFileSync(manifest, 'utf8')).dependencies);
  return {
    name: 'phalanx-host',
    enforce: 'pre',
    resolveId(id) {
      const isHost = names.some((name) => id === name || id.startsWith(`${name}/`));
      return isHost ? this.resolve(id, manifest) : null;
    },
  };
}
