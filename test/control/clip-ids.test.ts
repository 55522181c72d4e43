import { clip, createCharacter, transition } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { gpuSamples, makeClip, skeleton, solo } from './rig.js';

const still = makeClip('still', 1);
const manyClips = (count) =>
  createCharacter({
    skeleton,
    clips: Array.from({ length: count }, (_, i) => ({ ...still, name: `clip${i}` })),
  });

test('a crowd plays 65,535 clips at once, refuses one more, and reuses the ids of those that stop', () => {
  const { crowd, id } = solo({ character: manyClips(65_537) });
  const ids = crowd.spawnMany(65_535);
  ids.forEach((each, i) => crowd.play(each, `clip${i}`));
  expect(() => crowd.play(id, 'clip65535')).toThrow(/^play: .*"clip65535".* 65536 clips at once/);
  expect(crowd.playing(id)).toBeNull();
  crowd.stop(ids[7]);
  crowd.play(id, 'clip65536');
  expect([id, ids[8]].map((each) => gpuSamples(crowd, each)[0].clip)).toEqual(['clip65536', 'clip8']);
});

test('one character that goes through a large library holds few of its clips', () => {
  const { crowd, id } = solo({ character: manyClips(12_000) });
  for (let i = 0; i < 12_000; i++) crowd.play(id, `clip${i}`);
  expect(crowd.controller.source.clips.clips.length).toBeLessThan(5000);
  crowd.play(id, 'clip0');
  expect(gpuSamples(crowd, id)[0].clip).toBe('clip0');
});

test("the libraries that a graph's characters have left make room, and work again when they return", () => {
  const graph = transition('pick', { a: clip('clip0'), b: clip('clip1') });
  const { crowd, id } = solo({ character: manyClips(2), graph });
  crowd.controller.bank.budget.setSizes({ maxBytes: 7, bytesToPlay: () => 1 });
  const libraries = Array.from({ length: 5 }, () => manyClips(2).clips);
  for (const library of [...libraries, libraries[0]]) {
    crowd.setClips(id, library);
    crowd.advance(0.1);
    expect(crowd.controller.source.clips.clips).toContain(library.get('clip0'));
  }
  crowd.setClips(crowd.spawn(), libraries[1]);
  expect(() => crowd.setClips(id, libraries[2])).toThrow(expect.objectContaining({ code: 'limit-exceeded' }));
});
