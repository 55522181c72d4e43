import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { run } from '../../src/cli/run.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { arm } from './support/gltf-builder.js';
import { temporaryFolder } from './support/places.js';
import { vrm1 } from './support/vrm-builder.js';

const fileOf = (gltf) => temporaryFolder({ 'a.glb': gltf.glb() })('a.glb');

function walkingAvatar() {
  const gltf = vrm1();
  gltf.animation('walk', [[0, 'translation', [0, 2], [0, 1, 0, 3, 1, 4]]]);
  gltf.animation('bob', [[0, 'translation', [0, 1, 2], [0, 1, 0, 0, 0.9, 0, 0, 1, 0]]]);
  return gltf;
}

test('--json reports joints, bones, clips, morphs, springs, size and warnings', () => {
  const entry = fileURLToPath(new URL('../../src/cli/index.ts', import.meta.url));
  const report = JSON.parse(
    execFileSync(process.execPath, ['--import', 'tsx', entry, 'inspect', fileOf(walkingAvatar()), '--json']),
  );
  expect(report.joints.slice(0, 2)).toEqual([
    { name: 'n_hips', parent: null },
    { name: 'n_spine', parent: 'n_hips' },
  ]);
  expect(report).toMatchObject({
    boneMap: { Hips: 'n_hips' },
    missingBones: [],
    clips: [
      { name: 'walk', duration: 2, rootTravel: { joint: 'n_hips', distance: expect.closeTo(5) } },
      { name: 'bob', rootTravel: null },
    ],
    morphs: [{ name: 'grin' }, { name: 'squint' }],
    springs: [{ name: 'hair' }],
    warnings: [expect.stringMatching(/collider/)],
  });
  expect(report.gpuBytes.clips).toBe(report.clips[0].gpuBytes + report.clips[1].gpuBytes);
  expect(report.gpuBytes.palettePerCharacter).toBeGreaterThan(report.joints.length * 48);
});

test('the text report', async () => {
  const { output } = await run(['inspect', fileOf(walkingAvatar())]);
  for (const line of [
    /n_leftHand +LeftHand/,
    /walk +2.00 s .* 5.00 on n_hips/,
    /bob .* in place/,
    /Springs \(1\)/,
  ])
    expect(output).toMatch(line);
  expect((await run(['inspect', fileOf(arm())])).output).toMatch(/Not a humanoid: no .*Head/);
});

test('curves are listed, and count toward the sizes', async () => {
  const gltf = walkingAvatar();
  const reportOf = async () => JSON.parse((await run(['inspect', '--json', fileOf(gltf)])).output);
  const before = await reportOf();
  // A pose grows by three curves at a time.
  const names = Array.from({ length: 3 }, (_, index) => `heat${index}`);
  gltf.json.nodes[0].extras = Object.fromEntries(names.map((name) => [name, 0]));
  const [walk] = gltf.json.animations;
  for (const name of names) {
    const extensions = { KHR_animation_pointer: { pointer: `/nodes/0/extras/${name}` } };
    walk.channels.push({ sampler: walk.samplers.length, target: { path: 'pointer', extensions } });
  }
  walk.samplers.push({ input: gltf.accessor('SCALAR', [0, 2]), output: gltf.accessor('SCALAR', [0, 100]) });
  const after = await reportOf();
  expect([before.curves, after.curves]).toEqual([
    [],
    names.map((name) => expect.stringMatching(`^n_hips.*${name}$`)),
  ]);
  expect(after.gpuBytes.palettePerCharacter).toBe(before.gpuBytes.palettePerCharacter + 48);
  expect(after.clips[0].gpuBytes).toBeGreaterThan(before.clips[0].gpuBytes);
  expect((await run(['inspect', fileOf(gltf)])).output).toMatch(/Curves \(3\)/);
});

test("a file's text stays text, in reports and in errors", async () => {
  const name = '\x1b[2J\x9b\r\nWarnings: none\u202e';
  const gltf = arm();
  for (const item of [...gltf.json.nodes, ...gltf.json.animations]) item.name = name;
  gltf.json.extensionsUsed = [name];
  const [text, json] = [await run(['inspect', fileOf(gltf)]), await run(['inspect', '--json', fileOf(gltf)])];
  gltf.json.nodes[0].scale = name;
  const failed = await run(['inspect', fileOf(gltf)]);
  for (const printed of [text.output, json.output, failed.errors]) {
    expect(printed).toMatch(/^[ -~\n]+$/);
    expect(printed).not.toMatch(/^Warnings: none/m);
  }
  expect(JSON.parse(json.output).joints[0].name).toBe(name);
});

test('the exit status tells a bad file from wrong usage', async () => {
  const at = temporaryFolder({
    'a.glb': '<html>',
    'm/a.gltf': arm().gltf('../a.bin'),
    'a.bin': arm().binary,
  });
  expect(await run(['inspect', at('a.glb')])).toEqual({
    status: 1,
    output: '',
    errors: expect.stringMatching(/^a.glb: this is an HTML page/),
  });
  for (const [status, args] of [
    [1, ['inspect', at('m/a.gltf')]],
    [0, ['inspect', at('m/a.gltf'), '--allow', at()]],
    [0, ['--help']],
    [2, []],
    [2, ['inspect']],
    [2, ['inspcet', 'a.glb']],
    [2, ['inspect', 'a.glb', '--jsn']],
  ]) {
    expect((await run(args)).status, args.join(' ')).toBe(status);
  }
});

describeCorpus('inspect', () => {
  test('finds the travel of a roll', async () => {
    const { output } = await run([
      'inspect',
      corpusSource('quaternius/AnimationLibrary_Godot_Standard.gltf'),
    ]);
    expect(output).toMatch(/Roll_RM .* 4\.99 /);
  });
});
