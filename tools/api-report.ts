// Compares the built declarations with the reports in api/. With --update, rewrites the reports instead.
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const isUpdate = process.argv.includes('--update');
const ENTRY_POINTS = {
  core: '',
  agents: 'agents',
  geometry: 'geometry',
  render: 'render',
  three: 'three',
  babylon: 'babylon',
};
const silent = { logLevel: ExtractorLogLevel.None, addToApiReportFile: false };

mkdirSync(join(root, 'api'), { recursive: true });
for (const [name, folder] of Object.entries(ENTRY_POINTS)) {
  const entry = join(root, 'dist/types', folder, 'index.d.ts');
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(root, 'package.json'),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: entry,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          files: [entry],
          compilerOptions: {
            module: 'esnext',
            moduleResolution: 'bundler',
            target: 'es2022',
            skipLibCheck: true,
          },
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: join(root, 'api'),
        reportTempFolder: join(root, '.cache/api'),
        // The core's base classes and helper types are part of its surface. The others only refer to the core's.
        includeForgottenExports: name === 'core',
      },
      messages: {
        extractorMessageReporting: { default: silent },
        tsdocMessageReporting: { default: silent },
      },
    },
  });
  if (!Extractor.invoke(config, { localBuild: isUpdate }).succeeded) {
    console.error(
      `The public API differs from api/${name}.api.md. If that is meant, and breaks no program, run "npm run api".`,
    );
    process.exitCode = 1;
  }
}
