// Third-party character files that the tests and the benchmark use where they are present.
import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Connect, Plugin } from 'vite';

export const CORPUS_FOLDER = resolve(
  process.env.PHALANX_CORPUS ?? join(import.meta.dirname, '../../shared/corpus'),
);

function listCorpus(): string[] {
  if (!existsSync(CORPUS_FOLDER)) return [];
  return readdirSync(CORPUS_FOLDER, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => /\.\w+$/.test(path))
    .sort();
}

/** Serves the corpus under /corpus/, and lists it in the module `virtual:corpus`. */
export function corpusPlugin(): Plugin {
  const files = listCorpus();
  const serve = ({ middlewares }: { middlewares: Connect.Server }): void => {
    middlewares.use('/corpus', (request, response) => {
      const path = decodeURIComponent(new URL(request.url ?? '/', 'http://localhost').pathname.slice(1));
      if (files.includes(path)) createReadStream(join(CORPUS_FOLDER, path)).pipe(response);
      else response.writeHead(404).end();
    });
  };
  return {
    name: 'phalanx-corpus',
    resolveId: (id) => (id === 'virtual:corpus' ? '\0corpus' : undefined),
    load: (id) =>
      id === '\0corpus' ? `export default ${JSON.stringify({ folder: CORPUS_FOLDER, files })};` : undefined,
    configureServer: serve,
    configurePreviewServer: serve,
  };
}
