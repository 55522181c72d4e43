import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EXAMPLES, nameOf } from '../../demo/gallery/catalog.js';
import { openSite } from './built-site.js';

let site;
beforeAll(async () => void (site = await openSite()));
afterAll(() => site?.close());

async function expectMovingPicture({ text, until, picture }) {
  expect(await text('#notice')).toBe('');
  let first;
  await until(async () => new Set((first = await picture())).size).toBeGreaterThan(100);
  await until(
    async () => (await picture()).filter((pixel, at) => pixel !== first[at]).length,
  ).toBeGreaterThan(30);
}

/** Presses every button and switch, and takes every slider to its end. */
function useControls(page) {
  return page.$$eval('#controls :is(button, input)', (controls) => {
    for (const control of controls) {
      if (control.type === 'range') {
        control.value = control.max;
        control.dispatchEvent(new Event('input'));
      } else control.click();
    }
  });
}

describe('the crowd', () => {
  let visit;
  beforeAll(async () => void (visit = await site.visit('index.html?count=10')));
  const isSteering = () => visit.page.$eval('#steering', (element) => !element.hidden);

  test('moves, shows its timings and fits a phone', async () => {
    await expectMovingPicture(visit);
    await visit.until(() => visit.text('#stats')).toMatch(/CPU: animation[\d.]+ ms/);
    expect(await visit.overflows()).toBe(false);
    expect(visit.problems).toEqual([]);
  });

  test('takes its size from the slider, by keyboard', async () => {
    await visit.page.focus('#size');
    await visit.page.keyboard.press('ArrowRight');
    await visit.until(() => visit.text('#count')).toBe('30');
    await visit.page.keyboard.press('Home');
    await visit.until(() => visit.text('#count')).toBe('10');
  });

  test('lets a soldier be taken over, left, and picked again by a click', async () => {
    const { page, until } = visit;
    await page.$eval('#controls button', (button) => button.click());
    expect(await isSteering()).toBe(true);
    await page.keyboard.press('KeyW');
    await page.keyboard.press('Space');
    await expectMovingPicture(visit);
    await page.keyboard.press('Escape');
    expect(await isSteering()).toBe(false);
    // The camera is left near the soldier, who is somewhere across the middle of the picture.
    let tries = 0;
    await until(async () => {
      await page.click('canvas', { offset: { x: 100 + ((tries++ * 13) % 160), y: 175 } });
      return isSteering();
    }).toBe(true);
    expect(visit.problems).toEqual([]);
  });

  test('still moves with every feature switched off', async () => {
    await useControls(visit.page);
    await visit.page.waitForFunction(`!document.querySelector('#controls :disabled')`);
    await expectMovingPicture(visit);
    expect(visit.problems).toEqual([]);
  });
});

describe('the examples', () => {
  test('are all in the index, whose links to the other pages all work', async () => {
    const { page, problems, overflows } = await site.visit('examples/index.html');
    const files = readdirSync(new URL('../../demo/examples', import.meta.url)).filter((file) =>
      /\.tsx?$/.test(file),
    );
    expect(EXAMPLES.flatMap(({ files }) => files).sort()).toEqual(files.sort());
    expect(await page.$$('.cards a')).toHaveLength(EXAMPLES.length);
    const statuses = await page.$$eval('nav a', (links) =>
      Promise.all(links.map(async ({ href }) => (await fetch(href)).status)),
    );
    expect(statuses).toEqual([200, 200, 200, 200]);
    expect(await overflows()).toBe(false);
    expect(problems).toEqual([]);
  });

  test.each(EXAMPLES.map(nameOf))('%s moves, takes its controls and shows its source', async (name) => {
    const visit = await site.visit(`examples/index.html?name=${name}&count=8`);
    if (name !== 'worker') await useControls(visit.page);
    await expectMovingPicture(visit);
    expect(await visit.text('#sources')).toContain("from 'phalanx-gpu'");
    expect(await visit.overflows()).toBe(false);
    expect(visit.problems).toEqual([]);
  });

  test('a target follows the arrow keys and a drag', async () => {
    const { page, until } = await site.visit('examples/index.html?name=spline-ik');
    const handle = await page.waitForSelector('.handle', { visible: true });
    const centre = () =>
      handle.boundingBox().then(({ x, y, width }) => [x + width / 2, y + width / 2].map(Math.round));
    await handle.press('ArrowUp');
    await page.evaluate('new Promise((done) => setTimeout(() => requestAnimationFrame(done), 200))');
    await page.mouse.move(...(await centre()));
    await page.mouse.down();
    await page.mouse.move(60, 120);
    await until(centre).toEqual([60, 120]);
  });
});

test('the benchmark runs a scenario and shows its table', async () => {
  const { page, problems, text, until, overflows } = await site.visit('bench/index.html');
  await page.$$eval('.toggle', (labels) =>
    labels.forEach((label) => (label.control.checked = label.textContent === 'clips')),
  );
  await page.click('#run');
  await until(() => text('#results')).toContain('Browser:');
  expect(await text('#results')).toMatch(/\| clips [ |]+\d/);
  expect(await overflows()).toBe(false);
  expect(problems).toEqual([]);
});

test.each(['index.html', 'examples/index.html?name=three', 'bench/index.html'])(
  'without WebGPU, %s says why and what to do',
  async (path) => {
    const { text } = await site.visit(path, { hasWebGpu: false });
    expect(await text('#notice')).toMatch(/needs WebGPU[^]*Chrome/);
  },
);
