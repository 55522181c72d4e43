// The demo as `vite build` makes it, served from a sub-path, and a browser to visit it with.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { preview } from 'vite';
import { expect } from 'vitest';
import { launchChrome } from '../../tools/chrome.js';

const ROOT = join(import.meta.dirname, '../..');
const PATIENCE = 150_000;
/** React Three Fiber itself still makes a THREE.Clock. */
const OTHERS_WARNINGS = /THREE\.Clock/;

export async function openSite() {
  const outDir = mkdtempSync(join(tmpdir(), 'phalanx-site-'));
  const vite = join(ROOT, 'node_modules/vite/bin/vite.js');
  const env = { ...process.env, NODE_ENV: 'production' };
  await promisify(execFile)(process.execPath, [vite, 'build', '--outDir', outDir], { cwd: ROOT, env });
  const server = await preview({
    configFile: false,
    appType: 'mpa',
    base: '/some/where/',
    build: { outDir },
    preview: { port: 0 },
    logLevel: 'error',
  });
  const browser = await launchChrome();
  return {
    visit: (path, options) => visit(browser, server.resolvedUrls.local[0] + path, options),
    async close() {
      await browser.close();
      await server.close();
      rmSync(outDir, { recursive: true });
    },
  };
}

/** Opens a page at phone width, and waits until it has loaded or failed. */
async function visit(browser, url, { hasWebGpu = true } = {}) {
  for (const old of (await browser.pages()).slice(1)) await old.close();
  const page = await browser.newPage();
  const problems = [];
  page.setDefaultTimeout(PATIENCE);
  // WebGPU's validation errors arrive as warnings.
  page.on('console', (message) => {
    if (['error', 'warn'].includes(message.type()) && !OTHERS_WARNINGS.test(message.text()))
      problems.push(message.text());
  });
  page.on('pageerror', (error) => problems.push(String(error)));
  await page.setViewport({ width: 360, height: 560 });
  if (!hasWebGpu) await page.evaluateOnNewDocument('delete Navigator.prototype.gpu');
  await page.goto(url);
  await page.waitForFunction(
    `!document.querySelector('#notice').checkVisibility() || document.querySelector('#notice').textContent !== 'Loading…'`,
    { polling: 50 },
  );
  const text = (selector) => page.$eval(selector, (element) => element.textContent);
  return {
    page,
    problems,
    text,
    until: (read) => expect.poll(read, { timeout: PATIENCE, interval: 100 }),
    overflows: () => page.evaluate('document.documentElement.scrollWidth > innerWidth'),
    picture: () => picture(page),
  };
}

/** The canvas as it is on screen, without what floats over it, as one number a pixel. */
async function picture(page) {
  const style = await page.addStyleTag({ content: '#stage :not(div:has(canvas), canvas) { opacity: 0 }' });
  await page.evaluate('scrollTo(0, 0)');
  const clip = await (await page.$('canvas')).boundingBox();
  const png = await page.screenshot({
    clip,
    encoding: 'base64',
    captureBeyondViewport: false,
    optimizeForSpeed: true,
  });
  await style.evaluate((element) => element.remove());
  return page.evaluate(async (png) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
    const context = new OffscreenCanvas(120, 100).getContext('2d', { willReadFrequently: true });
    context.drawImage(image, 0, 0, 120, 100);
    return [...new Uint32Array(context.getImageData(0, 0, 120, 100).data.buffer)];
  }, png);
}
