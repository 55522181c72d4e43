import { readFileSync } from 'node:fs';
import { loadCharacter } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { BVHLoader } from 'three/addons/loaders/BVHLoader.js';
import { describe, expect, test } from 'vitest';
import { corpusFiles, corpusSource, describeCorpus } from '../support/corpus.js';
import { writeBvh } from './support/bvh-writer.js';
import { encode } from './support/gltf-builder.js';
import { failure, jointMatrices, jointPosition, near, withThreePose } from './support/posed.js';

const load = (text, options) => loadCharacter(typeof text === 'string' ? encode(text) : text, options);
const clipOf = (character) => [...character.clips][0];

function expectSameAsThree(character, text, parts = [0, 0.2, 0.5, 0.77, 1]) {
  const { skeleton, clip } = new BVHLoader().parse(text);
  expect(clipOf(character).duration).toBeCloseTo(clip.duration, 5);
  for (const time of parts.map((part) => part * clip.duration)) {
    const theirs = withThreePose(skeleton.bones[0], clip, time, () =>
      skeleton.bones.flatMap((bone) => bone.getWorldPosition(new Vector3()).toArray()),
    );
    const ours = jointMatrices(character, clipOf(character), time).filter(
      (_, i) => i % 16 >= 12 && i % 16 < 15,
    );
    expect([...ours]).toEqual(near(theirs, 3));
  }
}

test.each(['XYZ', 'XZY', 'YXZ', 'YZX', 'ZXY', 'ZYX'])(
  'rotation order %s agrees with three.js',
  async (order) => {
    for (const sixChannels of [false, true]) {
      const text = writeBvh({ order, sixChannels, rootOffset: [1, 2, 3] });
      expectSameAsThree(await load(text), text);
    }
  },
);

test('a BVH is a skeleton with end sites, and one clip named after the file', async () => {
  const character = await loadCharacter(new File([writeBvh()], 'walk.v2.BVH'));
  expect(character.skeleton.names).toEqual(['Hips', 'Bone1', 'Bone2', 'Bone2_End']);
  expect([character.meshes, character.clips.names, character.warnings]).toEqual([[], ['walk.v2'], []]);
});

test('names keep their spaces, colons and accents, and repeats are numbered', async () => {
  const text = writeBvh()
    .replace('Hips', 'rig:Bip01 Pélvis ')
    .replace(/Bone\d/g, 'End Bone');
  const expected = ['rig:Bip01 Pélvis', 'End Bone', 'End Bone_1', 'End Bone_End'];
  expect((await load(text)).skeleton.names).toEqual(expected);
  expect((await load(Buffer.from(text, 'latin1'))).skeleton.names).toEqual(expected);
});

test.each([
  ['UTF-16', (text) => Buffer.from(text, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(text, 'utf16le').swap16()],
  ['big-endian UTF-16 with a byte-order mark', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  [
    'UTF-8 with a stray byte',
    (text) => Buffer.concat([Buffer.from('# \xe9\n', 'latin1'), Buffer.from(text)]),
  ],
])('names are read from %s', async (_, encode) => {
  const { skeleton, warnings } = await load(encode(writeBvh().replace('Hips', '下半身')));
  expect([skeleton.names[0], warnings]).toEqual(['下半身', []]);
});

describe('the same motion, written', () => {
  const text = writeBvh();
  let line = 0;
  test.each([
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['with mixed line ends', text.replace(/\n/g, () => ['\r', '\r\n', '\n'][line++ % 3])],
    ['with a byte-order mark', `\ufeff${text}`],
    ['in UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['with tabs, trailing space and blank lines', text.replaceAll(' ', '\t').replaceAll('\n', ' \n\n')],
    ['in lower case', text.toLowerCase()],
    ['in upper case', text.toUpperCase()],
    ['with exponents', text.replace(/-?\d+\.\d+/g, (number) => Number(number).toExponential().toUpperCase())],
    ['with decimal commas', text.replaceAll('.', ',')],
    ['with braces on the same line', text.replaceAll('\n{', ' {')],
    ['with comments and a title', `Exported take\n# note\n${text.replace('MOTION', '// frames\nMOTION')}`],
    ['with no space after colons and no last line end', text.replaceAll(': ', ':').trimEnd()],
    ['with wrapped frames', text.replace(/^((?:-?\d+\.\d{3} ){6})/gm, '$1\n')],
  ])('%s', async (_, variant) => expectSameAsThree(await load(variant), text));
});

describe('position channels that already hold the offset are not added to it', () => {
  const angle = () => 0;

  test('on every joint', async () => {
    const character = await load(
      writeBvh({ sixChannels: true, rootOffset: [0, 20, 0], position: (offset) => offset, angle }),
    );
    expect(jointPosition(character, 'Bone2', clipOf(character), 0.2)).toEqual(near([3, -0.5, 3]));
  });

  test('on a root at hip height', async () => {
    const character = await load(
      writeBvh({ joints: 16, rootOffset: [0, 160, 0], position: () => [5, 155, 0], angle }),
    );
    expect(jointPosition(character, 'Hips', clipOf(character), 0)).toEqual([5, 155, 0]);
  });
});

test('a leading reference pose becomes the rest pose and leaves the clip, unless it is asked for', async () => {
  let channel = 0;
  const text = writeBvh({
    joints: 16,
    frames: 21,
    angle: (frame) => (frame > 0 ? 20 + frame : channel++ % 3 ? 0 : 5),
  });
  const [character, whole] = [await load(text), await load(text, { keepFirstFrame: true })];
  const tip = (from, time) => jointPosition(from, 'Bone15', clipOf(from), time);
  expectSameAsThree(whole, text);
  expectSameAsThree(character, text, [0.05, 0.5, 1]);
  expect(tip(character, 0)).toEqual(near(tip(whole, 0.125)));
  expect(jointPosition(character, 'Bone15')).toEqual(near(tip(whole, 0).with(1, tip(whole, 0)[1] - 0.5)));
  expect([character.warnings.length, whole.warnings.length]).toEqual([1, 0]);
});

test('motion that starts smoothly from zero keeps its first frame', async () => {
  expect((await load(writeBvh({ joints: 16, frames: 21, angle: (frame) => frame * 5 }))).warnings).toEqual(
    [],
  );
});

test.each([0, 1])('%i frames make a still clip', async (frames) => {
  expect(clipOf(await load(writeBvh({ frames }))).duration).toBe(0);
});

test('frames past the stated number are a warning', async () => {
  expect((await load(writeBvh().replace('Frames: 4', 'Frames: 3'))).warnings).toEqual([
    expect.stringMatching(/line 27/),
  ]);
});

describe('a malformed file names the line', () => {
  const lines = writeBvh().trimEnd().split('\n');
  const edit = (line, change) => lines.with(line - 1, change(lines[line - 1]));
  test.each(
    [
      [lines.slice(0, 7), /line 7: .*"Bone1", but the file ends/],
      [lines.slice(0, -1), /line 26: the file is truncated: it ends before frame 4 of 4/],
      [edit(27, (row) => row.slice(0, 20)), /line 27: the file is truncated/],
      [
        edit(25, (row) => row.replace(/ \S+$/, '')),
        /line 25: frame 2 of 4 needs 12 values, one per channel, but has 11/,
      ],
      [edit(25, (row) => `${row} 1`), /line 25: .*has more/],
      [edit(26, (row) => row.replace(/^\S+/, '-1.#IND')), /line 26: expected a finite number .*"-1.#IND"/],
      [edit(8, () => 'OFFSET 1 2 three'), /line 8: .*"three"/],
      [edit(9, (row) => row.replace('Xrot', 'Wrot')), /line 9: .*"Wrotation"/],
      [edit(20, () => ''), /line 21: .*"}" in joint "Hips", but found "MOTION"/],
      [edit(22, () => 'Frames: -4'), /line 22/],
      [edit(23, () => 'Frame Time: 0'), /line 23: expected a Frame Time above 0/],
    ].map(([broken, message]) => [message, broken]),
  )('%s', async (message, broken) => {
    for (const end of ['\n', '\r\n'])
      await expect(load(broken.join(end))).rejects.toMatchObject(failure('invalid-file', message));
  });
});

describeCorpus('BVH files', () => {
  test.each(corpusFiles(/\.bvh$/))('%s agrees with three.js', async (file) => {
    const path = corpusSource(file);
    expectSameAsThree(
      await loadCharacter(path, { cache: false, keepFirstFrame: true }),
      readFileSync(path, 'utf8'),
    );
  });
});
