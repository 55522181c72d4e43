import { clip, createCharacter, oneShot } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { gpuSamples, makeClip, round, skeleton, solo } from './rig.js';

/** A library whose 'walk' is a clip of another name, so that samples can be told apart. */
function walkOf(name, duration, options) {
  return createCharacter({ skeleton }).clips.set('walk', makeClip(name, duration, options));
}

/** By clip: its time and its weight on one joint. */
function shown(crowd, id, joint = 0) {
  const samples = gpuSamples(crowd, id).map(({ clip, time, weightOn }) => [
    clip,
    [time, weightOn(joint)].map(round),
  ]);
  return Object.fromEntries(samples.filter(([, [, weight]]) => weight > 0));
}

const clipsHeld = (crowd) => crowd.controller.source.clips.clips.flatMap((held) => held?.name ?? []).sort();

test("one character's swap fades at one phase; events and travel are the new clip's at once", () => {
  const { crowd, id, run } = solo({ rootMotion: true });
  const other = crowd.spawn();
  crowd.play([id, other], 'walk');
  run(0.25);
  const [, , z] = crowd.position(id);
  crowd.setClips(id, walkOf('limp', 2, { events: { drag: 0.6 } }), { fade: 0.8 });
  expect(shown(crowd, id)).toEqual({ walk: [0.25, 1] });
  expect(run(0.2)).toEqual(['drag']);
  expect([shown(crowd, id), shown(crowd, other)]).toEqual([
    { walk: [0.35, 0.75], limp: [0.7, 0.25] },
    { walk: [0.45, 1] },
  ]);
  run(0.7);
  expect([shown(crowd, id), crowd.position(id)[2]]).toEqual([{ limp: [1.4, 1] }, z]);
});

test("a library's change fades by swapFade, can be interrupted, and then lets the old clips go", () => {
  const { crowd, id, run } = solo({ graph: clip('walk'), swapFade: 1 });
  const gone = crowd.spawn();
  crowd.clips.replace('', walkOf('limp', 2));
  run(0.5);
  const before = shown(crowd, id);
  crowd.clips.replace('', walkOf('crawl', 4));
  crowd.despawn(gone);
  expect([before, shown(crowd, id)]).toEqual(Array(2).fill({ walk: [0.25, 0.5], limp: [0.5, 0.5] }));
  run(0.25);
  const { walk, limp, crawl } = shown(crowd, id);
  [0.1875, 0.5625, 0.25].forEach((weight, i) => expect([walk, limp, crawl][i][1]).toBeCloseTo(weight, 3));
  expect(clipsHeld(crowd)).toEqual(['crawl', 'limp', 'walk']);
  run(1);
  expect([Object.keys(shown(crowd, id)), clipsHeld(crowd)]).toEqual([['crawl'], ['crawl']]);
});

test('a swap under a mask, in mid-fade, shares out the weight that the clip has on each joint', () => {
  const graph = oneShot('shot', clip('idle'), clip('walk'), { fadeIn: 0.8, mask: { subtrees: ['chest'] } });
  const { crowd, id, run } = solo({ graph });
  crowd.oneShot('shot').fire(id);
  run(0.2);
  crowd.setClips(id, walkOf('limp', 1), { fade: 0.4 });
  run(0.2);
  expect([shown(crowd, id, skeleton.joint('arm')), shown(crowd, id)]).toEqual([
    { idle: [0.4, 0.5], walk: [0.4, 0.25], limp: [0.4, 0.25] },
    { idle: [0.4, 1] },
  ]);
});

test('swaps faster than their fades hold few clips, and a bad fade changes nothing', () => {
  const { crowd, id } = solo({ graph: clip('walk'), swapFade: 1 });
  for (let i = 0; i < 50; i++) crowd.clips.replace('', walkOf(`walk${i}`, 1));
  expect(clipsHeld(crowd)).toHaveLength(5);
  expect(() => crowd.setClips(id, walkOf('limp', 1), { fade: -1 })).toThrow(/setClips: fade/);
  expect(clipsHeld(crowd)).not.toContain('limp');
});
