// The starter code with all that it loads, as a Vite project in a zip file.
import { strToU8, zipSync } from 'fflate';
import { devDependencies, version } from '../../../package.json';
import { boneMapOf } from '../project/cast.js';
import {
  boneMapName,
  CHARACTER_FOLDER,
  motionFolder,
  playableMotions,
  starterCode,
  type Starter,
} from './starter-code.js';

const PAGE = `<!doctype html>
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>A Phalanx crowd</title>
<link rel="icon" href="data:," />
<canvas style="position: fixed; inset: 0; width: 100%; height: 100%"></canvas>
<script type="module" src="./main.js"></script>
`;
const MANIFEST = {
  private: true,
  type: 'module',
  scripts: { start: 'vite --open', build: 'vite build' },
  dependencies: { 'phalanx-gpu': `^${version}` },
  devDependencies: { vite: devDependencies.vite },
};

export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Where a browser would look for a side file. As there, `..` stops at the top, so no path leaves the project. */
function publicPath(folder: string, path: string): string {
  const steps = path.startsWith('/') ? [] : folder.split('/');
  for (const step of path.split(/[/\\]/)) {
    if (step === '..') steps.pop();
    else if (step !== '' && step !== '.') steps.push(step);
  }
  return ['public', ...steps].join('/');
}

export async function zipStarter(starter: Starter): Promise<Blob> {
  const { cast, graphText } = starter;
  const motions = playableMotions(cast);
  const texts = [
    ['package.json', asJson(MANIFEST)],
    ['index.html', PAGE],
    ['main.js', starterCode(starter)],
    ['graph.json', graphText],
    ...motions.map((motion) => [boneMapName(motion), asJson(boneMapOf(cast, motion))]),
  ];
  const entries = Object.fromEntries(texts.map(([path, text]) => [path, strToU8(text)]));
  const folders = [
    { folder: CHARACTER_FOLDER, asset: cast.subject },
    ...motions.map((motion) => ({ folder: motionFolder(motion), asset: motion.asset })),
  ];
  for (const { folder, asset } of folders) {
    for (const [path, file] of asset.files) {
      const source = file instanceof URL ? await fetch(file) : file;
      if (source instanceof Response && !source.ok)
        throw new Error(`${path} could not be fetched: ${source.status}.`);
      entries[publicPath(folder, path)] = new Uint8Array(await source.arrayBuffer());
    }
  }
  // Stored uncompressed: compressing large models would stall the page.
  return new Blob([zipSync(entries, { level: 0 }) as Uint8Array<ArrayBuffer>], { type: 'application/zip' });
}
