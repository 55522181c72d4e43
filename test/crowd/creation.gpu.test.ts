// createCrowd waits for code that it fetches, and callers must not be able to tell.
import { aim, clip, createEngine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { failure } from '../import/support/posed.js';
import { useEngine } from '../support/engine.js';
import { signpost } from './fixtures.js';

const gpu = useEngine();

test('options count as they were at the call', async () => {
  const graph = clip('raise');
  const options = { character: signpost(), graph, modifiers: [aim({ joint: 'arm' })] };
  const pending = gpu.crowd(options);
  graph.clip = 'point';
  options.modifiers.pop();
  options.character = undefined;
  const crowd = await pending;
  expect(crowd.activeClips(crowd.spawn()).map((active) => active.clip)).toEqual(['raise']);
  expect(() => crowd.modifier('aim')).not.toThrow();
});

test('crowds advance in the order asked for, whichever has more to fetch, and a refused one holds up none', async () => {
  const character = signpost();
  const [first, refused, second] = await Promise.allSettled([
    gpu.crowd({ character, graph: clip('raise'), modifiers: [aim({ joint: 'arm' })] }),
    gpu.crowd({ character, modifiers: [aim] }),
    gpu.crowd({ character }),
  ]);
  expect(refused.reason).toMatchObject(failure('invalid-argument', /each modifier/));
  const heard = [];
  first.value.spawn();
  second.value.play(second.value.spawn(), 'raise');
  [first, second].forEach(({ value }, index) => value.on('looped', () => heard.push(index)));
  gpu.engine.update(1.5);
  expect(heard).toEqual([0, 1]);
});

test('an engine destroyed during the wait refuses the crowd, which lets go of the clips', async () => {
  const engine = await createEngine({ device: gpu.device });
  const character = signpost();
  const pending = engine.createCrowd({ character, graph: clip('raise') });
  await Promise.resolve();
  engine.destroy();
  await expect(pending).rejects.toMatchObject(failure('invalid-state', /destroyed/));
  expect(() => character.clips.remove('raise')).not.toThrow();
});
