import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';

export const VITE_CONFIG = { configFile: join(import.meta.dirname, '../vite.config.ts'), mode: 'bench' };

/** Bundles `worker.js`, which runs one job, and `hardware.js`, which runs them all. Only `webgpu` stays outside. */
export async function buildForNode(outDir: string): Promise<void> {
  const input = {
    worker: join(import.meta.dirname, 'node/worker.ts'),
    hardware: join(import.meta.dirname, 'hardware/main.ts'),
  };
  await build({
    ...VITE_CONFIG,
    ssr: { noExternal: true, external: ['webgpu'] },
    build: {
      ssr: true,
      outDir,
      emptyOutDir: true,
      license: { fileName: 'LICENSES.md' },
      rolldownOptions: { input },
    },
  });
  writeFileSync(join(outDir, 'package.json'), JSON.stringify({ type: 'module' }));
}
