import { clip, createCharacter, stateMachine } from 'phalanx-gpu';
import { expect, test, vi } from 'vitest';
import { makeClip, skeleton, solo } from '../control/rig.js';

const [short, long] = [makeClip('a', 1), makeClip('b', 2)];
const namesUpTo = (count) => Array.from({ length: count }, (_, i) => `c${i}`);

function characterWith(names) {
  const character = createCharacter({ skeleton });
  for (const name of names) character.clips.set(name, short);
  return character;
}

/** Map reads and writes, which a copy or a scan of a library cannot avoid. */
function mapCallsOf(work) {
  const spies = ['set', 'has', 'get'].map((method) => vi.spyOn(Map.prototype, method));
  work();
  const count = spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
  for (const spy of spies) spy.mockRestore();
  return count;
}

test('an edit costs the same in a large library, while crowds play all of its clips', () => {
  const cost = (count) => {
    const names = namesUpTo(count);
    const character = characterWith([...names, 'spare']);
    const { crowd, id } = solo({ character });
    for (const name of [...names, 'spare']) crowd.play(id, name);
    const states = Object.fromEntries(names.map((name) => [name, clip(name)]));
    solo({ character, graph: stateMachine({ states }) });
    const other = makeClip('other', 3);
    return mapCallsOf(() =>
      character.clips
        .set('c1', other)
        .add('pack', [short, long])
        .replace('pack', [long])
        .remove('pack')
        .remove('spare'),
    );
  };
  cost(5);
  expect(cost(200)).toBe(cost(10));
});

test('a loop over a library does not see the edits made in it', () => {
  const { clips } = characterWith(['a', 'b']);
  for (const [name, each] of clips.entries()) clips.set(`${name}2`, each);
  for (const each of clips) clips.set(`copy${clips.size}`, each);
  expect(clips.names).toEqual(['a', 'b', 'a2', 'b2', 'copy4', 'copy5', 'copy6', 'copy7']);
});

test('prefixes nest, and replaced clips move to the end', () => {
  const { clips } = characterWith(['p/q/a', 'p/b', 'pq/c', 'z']);
  expect(clips.replace('p/q', [long, short]).names).toEqual(['p/b', 'pq/c', 'z', 'p/q/b', 'p/q/a']);
  expect(clips.remove('p/q/b').remove('p').names).toEqual(['pq/c', 'z']);
  expect(() => clips.remove('p/q')).toThrow(/no clip or prefix "p\/q"/);
});
