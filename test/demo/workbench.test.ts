// One visit to the workbench, as a user would make it. The tests build on each other.
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { parseBoneMap, parseGraph } from 'phalanx-gpu';
import { createServer } from 'vite';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChrome } from '../../tools/chrome.js';
import { arm, encode } from '../import/support/gltf-builder.js';
import { temporaryFolder } from '../import/support/places.js';
import { vrma } from '../import/support/vrm-builder.js';

const ROOT = join(import.meta.dirname, '../..');
const PATIENCE = { timeout: 60_000, interval: 100 };
/** It would make an element if it were taken for markup, and break the starter code if it were taken for code. */
const AWKWARD = `<img src=x> "it's" \\ \${0}`;

let browser, server, page;
const complaints = [];

async function serve(options = {}) {
  const started = await createServer({
    configFile: join(ROOT, 'vite.config.ts'),
    cacheDir: join(ROOT, 'node_modules/.vite/workbench-test'),
    logLevel: 'error',
    optimizeDeps: { noDiscovery: true },
    server: { port: 5480, watch: null, hmr: false },
    ...options,
  });
  return started.listen();
}

const openWorkbench = () => page.goto(`${server.resolvedUrls.local[0]}workbench/index.html`);
const textOf = (selector) =>
  page.$$eval(selector, (found) => found.map((one) => one.textContent).join(' | '));
const eventually = (selector) => expect.poll(() => textOf(selector), PATIENCE);
const press = (selector) => page.$eval(selector, (one) => one.dispatchEvent(new MouseEvent('click')));
const settled = () => page.waitForSelector('#viewport[aria-busy=false]');

const enter = (selector, value) =>
  page.$eval(
    selector,
    (field, value) => {
      field.value = value;
      for (const type of ['input', 'change']) field.dispatchEvent(new Event(type));
    },
    value,
  );

const drop = (files) =>
  page.evaluate(
    (files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of files) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    Object.entries(files).map(([name, bytes]) => [name, [...bytes]]),
  );

async function download(name) {
  const bytes = await page.$eval(`[aria-label="Download ${name}"]`, async (button) => {
    const link = await new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(this);
      };
      button.click();
    });
    return [...new Uint8Array(await (await fetch(link.href)).arrayBuffer())];
  });
  return Uint8Array.from(bytes);
}

/** Where the canvas is red or orange, as the characters here are and no scenery is: one flag for each pixel. */
const silhouette = () =>
  page.$eval('canvas', async (canvas) => {
    const context = new OffscreenCanvas(96, 96).getContext('2d', { willReadFrequently: true });
    // A picture can be read only in the frame that drew it, and a page skips frames while the GPU is behind.
    for (let tries = 0; tries < 300 && context.getImageData(0, 0, 1, 1).data[3] === 0; tries++) {
      await (window.drawFrame?.() ?? new Promise(requestAnimationFrame));
      context.drawImage(canvas, 0, 0, 96, 96);
    }
    const { data } = context.getImageData(0, 0, 96, 96);
    return Array.from({ length: 96 * 96 }, (_, pixel) => data[pixel * 4] - data[pixel * 4 + 2] > 50);
  });

async function expectMovingCharacter() {
  let first;
  // A page that has failed is not waited for.
  const isDrawn = async () =>
    complaints.length > 0 || (first = await silhouette()).filter(Boolean).length > 60;
  await expect.poll(isDrawn, PATIENCE).toBe(true);
  expect(complaints).toEqual([]);
  expect(first.filter(Boolean).length).toBeLessThan(first.length / 2);
  const changed = async () => (await silhouette()).filter((isSet, pixel) => isSet && !first[pixel]).length;
  await expect.poll(changed, PATIENCE).toBeGreaterThan(10);
}

beforeAll(async () => {
  [browser, server] = await Promise.all([launchChrome(), serve()]);
  page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE.timeout);
  // Chrome reports WebGPU's validation errors as warnings.
  page.on(
    'console',
    (message) => ['error', 'warn'].includes(message.type()) && complaints.push(message.text()),
  );
  page.on('pageerror', (error) => complaints.push(String(error)));
  await page.setViewport({ width: 360, height: 640 });
  await openWorkbench();
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(() => Promise.all([browser?.close(), server?.close()]));

test('it opens on the mannequin, moving by a graph, and fits a phone', async () => {
  await eventually('.machine .status').toBe('move');
  await expectMovingCharacter();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("the pictures show a blend's weights and triangle, and a fade", async () => {
  await enter('[aria-label="speed, as a number"]', '2.75');
  await eventually('.space text.playing').toBe('walk 50% | run 50%');
  expect(await page.$$('.space polygon')).toHaveLength(2);
  expect(await page.$$('.space polygon.playing')).toHaveLength(1);

  await press('#pause');
  await page.$eval('[data-state=roll]', (state) => state.focus());
  await page.keyboard.press('Enter');
  for (let step = 0; step < 3; step++) await press('#step-on');
  // A tenth of a second into a fade of a quarter. The sample's curve is inertial, and smoothstep(0.4) is 0.352.
  await eventually('.machine .status').toBe('move → roll 35%');
});

test('a locomotion node is given a velocity, shows its gaits, and is exported', async () => {
  const graph = (...gaits) => ({
    type: 'stateMachine',
    states: { move: { type: 'locomotion', idle: 'idle', gaits }, rest: { type: 'clip', clip: 'idle' } },
    transitions: [
      { from: 'move', to: 'rest', when: 'groundSpeed() < 0.1' },
      { from: 'rest', to: 'move', when: 'groundSpeed() > 0.2' },
    ],
  });
  await press('#pause');
  await enter('#editor-text', JSON.stringify(graph('walk', { clip: 'run', velocity: [0, 0, 0] }), null, 2));
  await eventually('#editor-status').toMatch(/^Line 10: Clip "run" does not move/);

  await enter('#editor-text', JSON.stringify(graph('walk', { clip: 'run' }), null, 2));
  await eventually('.gaits li').toMatch(/^idle \| walk \d+% \| run/);
  await enter('[aria-label="Speed, as a number"]', '9');
  await eventually('.gaits li').toBe('idle | walk | run 100%');
  await enter('[aria-label="Direction, as a number"]', '90');
  await press('#export-tab');
  expect(parseGraph(strFromU8(await download('graph.json'))).root).toEqual(graph('walk', { clip: 'run' }));
  expect(strFromU8(await download('main.js'))).toContain('const velocity = [9, 0, 0];');

  await enter('[aria-label="Speed, as a number"]', '0');
  await eventually('.machine .status').toBe('rest');
});

test('a dropped motion plays on the character, scrubs, and has a bone map to fix and export', async () => {
  await drop({ 'wave.vrma': vrma().glb() });
  await eventually('#playing').toBe('wave/act');
  await enter('#scrubber', '0.25');
  await eventually('#clock').toBe('0.25 / 1.00 s');

  const choose = async (bone, joint) => {
    await page.focus(`[aria-label="${bone} in wave.vrma"]`);
    await enter(`[aria-label="${bone} in wave.vrma"]`, joint);
  };
  await press('#bones-tab');
  await choose('LeftFoot', '—');
  await eventually('#messages .error').toMatch(/wave.vrma on mannequin.glb.*LeftFoot/);
  await choose('LeftFoot', 'n_leftFoot');
  await eventually('#playing').toBe('wave/act');
  await choose('LeftHand', 'n_thumb1');
  await eventually('#playing').toBe('wave/act');
  await settled();
  const boneMap = parseBoneMap(strFromU8(await download('bone-map-wave.json')));
  expect(boneMap.source).toMatchObject({ LeftHand: 'n_thumb1', RightHand: 'n_rightHand' });
  await press('[aria-label="Close wave.vrma"]');
});

test('a .gltf finds its .bin in a later drop, is framed whatever its units, and its text stays text', async () => {
  const gltf = arm();
  gltf.add('nodes', { name: AWKWARD, scale: [300, 300, 300], children: [0] });
  gltf.json.animations[0].name = AWKWARD;
  gltf.json.meshes[0].primitives[0].material = gltf.add('materials', {
    doubleSided: true,
    pbrMetallicRoughness: { baseColorFactor: [1, 0.05, 0, 1], metallicFactor: 0 },
  });
  await drop({
    "<b>it's #1.gltf": gltf.gltf('data/arm.bin'),
    'broken.glb': encode('glTF, but not for long'),
  });
  await eventually('#messages .error').toMatch(/<b>it's #1.gltf.*arm.bin.* \| .*broken.glb/);
  await drop({ 'arm.bin': gltf.binary });
  await eventually('#playing').toBe(AWKWARD);
  await expectMovingCharacter();
  expect(await page.$$('img, b')).toHaveLength(0);
});

test('an error in the graph is marked in place, and the mended graph runs and is exported', async () => {
  const graph = (second) => ({
    type: 'blendSpace1D',
    parameter: AWKWARD,
    points: [
      [0, { type: 'clip', clip: AWKWARD }],
      [1, { type: 'clip', clip: second, speed: 2 }],
    ],
  });
  await enter('#editor-text', JSON.stringify(graph('bned'), null, 2));
  await eventually('#editor-paint mark').toBe('"bned"');
  expect(await textOf('#editor-status')).toMatch(/^Line 16: No clip "bned"/);

  await enter('#editor-text', JSON.stringify(graph(AWKWARD), null, 2));
  await eventually('#editor-status').toMatch(/^Running/);
  await enter('.parameter [type=range]', '0.25');
  // Two points play the same clip, and are still told apart.
  await eventually('.space text').toMatch(/75% \| .*25%$/);
  await enter('#crowd-size', '10');
  await press('#export-tab');
  expect(parseGraph(strFromU8(await download('graph.json'))).root).toEqual(graph(AWKWARD));
  expect(await page.$$('img, b')).toHaveLength(0);
});

test('the exported project runs', async () => {
  const files = unzipSync(await download('phalanx-starter.zip'));
  expect(Object.keys(files)).toContain('public/character/data/arm.bin');
  const starter = await serve({ root: temporaryFolder(files)() });
  onTestFinished(() => starter.close());
  // Its frames are drawn on demand, since a software adapter would fall ever further behind its plain loop.
  await page.evaluateOnNewDocument(() => {
    const callbacks = [];
    let now = 0;
    window.requestAnimationFrame = (callback) => callbacks.push(callback);
    window.drawFrame = async () => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      for (const callback of callbacks.splice(0)) callback((now += 400));
    };
  });
  await page.goto(starter.resolvedUrls.local[0]);
  await expectMovingCharacter();
  await page.goto('about:blank');
});

test('without WebGPU it says what to do, and still opens files', async () => {
  await page.evaluateOnNewDocument(() => delete Navigator.prototype.gpu);
  await openWorkbench();
  await eventually('#viewport-notice').toMatch(/needs WebGPU.*Chrome/);
  await drop({ 'arm.glb': arm().glb() });
  await eventually('#clips').toBe('bend1.00 s');
});
