import { existsSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { launchChrome } from '../../tools/chrome.js';

/**
 * Opens a page, and waits for its `window.result`. `scripts` are the paths of those that it fetched.
 * Requests whose address contains `missing` fail.
 */
export async function visit(url, { missing } = {}) {
  const browser = await launchChrome();
  try {
    const page = await browser.newPage();
    const failure = new Promise((_, reject) => page.on('pageerror', reject));
    const paths = new Set();
    if (missing) await page.setRequestInterception(true);
    page.on('request', (request) => {
      paths.add(new URL(request.url()).pathname);
      if (missing) void (request.url().includes(missing) ? request.abort() : request.continue());
    });
    await page.goto(url);
    const result = await Promise.race([
      failure,
      page.waitForFunction('window.result', { timeout: 120_000 }).then((handle) => handle.jsonValue()),
    ]);
    return { result, scripts: [...paths].filter((path) => path.endsWith('.js')) };
  } finally {
    await browser.close();
  }
}

/** Of a build's output: the entry, and all that must arrive before it can run. */
export function firstChunks(output) {
  const withImports = (chunk) => [
    chunk,
    ...output.filter(({ fileName }) => chunk.imports.includes(fileName)).flatMap(withImports),
  ];
  return [...new Set(withImports(output.find(({ isEntry }) => isEntry)))];
}

/** The paths of the modules in some chunks. A file of the built library also counts as the sources that it was made of. */
export function sourcesOf(chunks) {
  return chunks
    .flatMap(({ moduleIds = [] }) => moduleIds)
    .flatMap((id) => {
      const isMapped = id.includes('phalanx-gpu') && existsSync(`${id}.map`);
      return [id, ...(isMapped ? JSON.parse(readFileSync(`${id}.map`, 'utf8')).sources : [])];
    });
}

export const gzippedSize = (files) => files.reduce((sum, file) => sum + gzipSync(file).length, 0);
