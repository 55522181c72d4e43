import { createCharacter, createSkeleton, loadCharacter, loadClips } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { expect, test, vi } from 'vitest';
import { BODY, disguise, playedMatrices, posedBody } from '../assets/disguise.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { arm, primitiveOf } from './support/gltf-builder.js';

/** A BVH of BODY in centimetres, whose left arm rises by 90° about Z. `change` gives other rows. */
function bvh(fileName, change = (row) => row) {
  const rows = BODY.map(change);
  const block = ([name, parent, ...offset]) => {
    const children = rows
      .filter((row) => row[1] === name)
      .map(block)
      .join('\n');
    const channels = parent ? '3' : '6 Xposition Yposition Zposition';
    return `${parent ? 'JOINT' : 'ROOT'} ${name} {\nOFFSET ${offset.map((value) => value * 100).join(' ')}
      CHANNELS ${channels} Zrotation Xrotation Yrotation\n${children}\n}`;
  };
  const hierarchy = block(rows[0]);
  const order = [...hierarchy.matchAll(/(?:JOINT|ROOT) (\S+)/g)].map(([, name]) => name);
  const frame = (angle) =>
    `0 95 0 ${order.map((name) => `${name === rows[5][0] ? angle : 0} 0 0`).join(' ')}`;
  return new File(
    [`HIERARCHY\n${hierarchy}\nMOTION\nFrames: 3\nFrame Time: 0.5\n${[10, 45, 90].map(frame).join('\n')}\n`],
    fileName,
  );
}

const otherNames = (row) =>
  row.map((cell) => cell.replace?.('ForeArm', 'Elbow').replace('UpLeg', 'Thigh') ?? cell);
const person = () => createCharacter({ skeleton: disguise({ name: 'person', axes: 1 }).skeleton });

/** How far the left hand ends from where the raised arm should put it, in metres. */
function handError({ skeleton, clips }, name) {
  const wanted = posedBody({ LeftArm: [0, 0, Math.PI / 2] }).get('LeftHand');
  const played = playedMatrices(clips.get(name), 1)[skeleton.joint('LeftHand')];
  return new Vector3().setFromMatrixPosition(played).distanceTo(new Vector3().setFromMatrixPosition(wanted));
}

test('binds a file of the same rig, retargets any other, and logs nothing', async () => {
  const logged = vi.spyOn(console, 'warn');
  const character = person();
  const prefixed = (row) =>
    otherNames(row).map((cell) => (cell && cell.replace ? `Bip01 ${cell}`.replace(' ', '_') : cell));
  const progress = [];
  const files = [bvh('same.bvh'), bvh('partly.bvh', otherNames), bvh('other.bvh', prefixed)];
  const result = await loadClips(character, files, {
    prefix: 'x',
    onProgress: (each) => progress.push(each),
  });
  expect(result).toEqual({
    names: ['x/same', 'x/partly', 'x/other'],
    retargeted: ['x/partly', 'x/other'],
    warnings: [],
  });
  for (const name of result.names) expect(handError(character, name), name).toBeLessThan(0.005);
  expect(logged).not.toHaveBeenCalled();
  logged.mockRestore();

  const fractions = progress.map(({ fraction }) => fraction);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  expect(progress.filter(({ stage }) => stage === 'done')).toEqual([{ stage: 'done', fraction: 1, bytes }]);
});

test('retargeting can be forced or forbidden', async () => {
  expect((await loadClips(person(), bvh('same.bvh'), { retarget: 'always' })).retargeted).toEqual(['same']);
  const { retargeted, warnings } = await loadClips(person(), bvh('partly.bvh', otherNames), {
    retarget: 'never',
  });
  expect(retargeted).toEqual([]);
  expect(warnings).toContainEqual(expect.stringMatching(/partly.bvh will not play right on person/));
});

test('a creature that cannot be retargeted is bound by name with a warning, or refused if too few names match', async () => {
  const creature = (names) =>
    createCharacter({
      skeleton: createSkeleton({
        joints: names.map((name, i) => ({ name, parent: i - 1, translation: [i, 1, 0] })),
      }),
    });
  const { names, warnings } = await loadClips(creature(['Hips', 'Spine', 'Spine1', 'Neck']), bvh('a.bvh'));
  expect(names).toEqual(['a']);
  expect(warnings.at(-1)).toMatch(/is not a humanoid/);
  await expect(loadClips(creature(['Stem', 'Leaf']), bvh('a.bvh'))).rejects.toMatchObject({
    code: 'not-humanoid',
  });
});

test('an object names the clips, and side files in a list of Files are no sources', async () => {
  const character = person();
  expect((await loadClips(character, { wave: bvh('Take 1.bvh'), again: bvh('Take 1.bvh') })).names).toEqual([
    'wave',
    'again',
  ]);
  expect((await loadClips(character, [new File([''], 'skin.png'), bvh('drop.bvh')])).names).toEqual(['drop']);
  const bytes = arm().glb();
  const loaded = await loadCharacter(bytes);
  expect((await loadClips(loaded, { copy: bytes })).names).toEqual(['copy']);
});

test.each([
  [/loadCharacter: bad.bvh/, () => [bvh('a.bvh'), new File(['nonsense'], 'bad.bvh')], {}],
  [/loadClips: a.bvh has a clip "a", and so has a.bvh/, () => [bvh('a.bvh'), bvh('a.bvh')], {}],
  [/loadClips: the sources must be/, () => [], {}],
  [/loadClips: the sources must be/, () => ({ walk: 5 }), {}],
  [/loadClips: .*Did you mean "prefix"/, () => bvh('a.bvh'), { prefx: 'x' }],
  [/loadClips: retarget must be/, () => bvh('a.bvh'), { retarget: true }],
  [/loadClips: pinFeet must be/, () => bvh('a.bvh'), { pinFeet: 1 }],
  [/loadClips: cache must be/, () => bvh('a.bvh'), { cache: 1 }],
])('adds nothing if it rejects with %s', async (message, sources, options) => {
  const character = person();
  await expect(loadClips(character, sources(), options)).rejects.toThrow(message);
  expect(character.clips.size).toBe(0);
});

test('adds nothing if it is aborted, at whatever stage', async () => {
  for (const fraction of [0, 0.8, 0.9, 1]) {
    const [character, controller] = [person(), new AbortController()];
    const onProgress = (progress) => progress.fraction >= fraction && controller.abort('enough');
    const loading = loadClips(character, [bvh('a.bvh'), bvh('b.bvh', otherNames)], {
      signal: controller.signal,
      onProgress,
    });
    await expect(loading).rejects.toBe('enough');
    expect(character.clips.size).toBe(0);
  }
});

test("warns of material animation that the character's own materials do not follow", async () => {
  const glowing = arm();
  primitiveOf(glowing).material = glowing.add('materials', { name: 'Sleeve' });
  glowing.animation('glow', [[undefined, 'pointer', [0, 1], [0, 0, 0, 1, 1, 1]]]);
  glowing.json.animations[1].channels[0].target.extensions = {
    KHR_animation_pointer: { pointer: '/materials/0/emissiveFactor' },
  };
  const warningsOn = async (model) =>
    (await loadClips(await loadCharacter(model.glb()), { more: glowing.glb() })).warnings;
  expect(await warningsOn(glowing)).toEqual([]);
  expect(await warningsOn(arm())).toEqual([expect.stringMatching(/"Sleeve.emissive.r".*addMaterialCurves/)]);
});

describeCorpus('real files', () => {
  test('a GLB of the same rig and a VRMA go onto the Knight in one call', async () => {
    const knight = await loadCharacter(corpusSource('kaykit/Knight.glb'));
    const { names, retargeted } = await loadClips(knight, {
      moves: corpusSource('kaykit/Med_MovementAdvanced.glb'),
      twist: corpusSource('vrm-addon/hips_spine_twisting.vrma'),
    });
    expect(names).toHaveLength(14);
    expect(names[0]).toBe('moves/Rig_Medium|Crawling');
    expect(retargeted).toEqual(['twist']);
  });
});
