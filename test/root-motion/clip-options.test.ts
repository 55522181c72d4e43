import { clip, createCharacter, parseGraph, stateMachine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { headlessCrowd } from '../control/rig.js';
import { DEGREE, gait, person } from './walker.js';

const character = createCharacter({
  skeleton: person,
  clips: [
    gait({ name: 'turned', carrier: 'Hips', heading: 90 * DEGREE }),
    gait({ name: 'arc', carrier: 'Root', yawRate: 0.5 }),
  ],
});
const crowdOf = (options) => headlessCrowd({ character, rootMotion: true, ...options });
const placeOf = (crowd, id) => [crowd.position(id)[0], crowd.position(id)[2], crowd.yaw(id)];
const near = (values) => values.map((value) => expect.closeTo(value, 3));
/** One second along a circle of radius 2. */
const ARC = [2 - 2 * Math.cos(0.5), 2 * Math.sin(0.5)];

test.each([
  ['turned', true, true, [0, 1, 0]],
  ['turned', true, {}, [0, 1, 0]],
  ['turned', true, { facing: 'model' }, [1, 0, 0]],
  ['turned', { facing: 'model' }, { yaw: true }, [1, 0, 0]],
  ['turned', { facing: 'model' }, { facing: 'auto' }, [0, 1, 0]],
  ['turned', true, false, [0, 0, 0]],
  ['arc', true, { yaw: false }, [...ARC, 0]],
  ['arc', { yaw: false }, { facing: 'model' }, [...ARC, 0]],
  ['arc', { yaw: false }, { yaw: true }, [...ARC, 0.5]],
])(
  '%s, in a crowd with %j, takes %j in play, queue and stored graphs',
  (name, ofCrowd, rootMotion, place) => {
    const graph = parseGraph(JSON.parse(JSON.stringify(clip(name, { rootMotion }))));
    for (const command of ['play', 'queue', undefined]) {
      const crowd = crowdOf({ rootMotion: ofCrowd, graph: command ? undefined : graph });
      const id = crowd.spawn();
      if (command) crowd[command](id, name, { rootMotion });
      crowd.advance(1);
      expect(placeOf(crowd, id)).toEqual(near(place));
    }
  },
);

test('characters play one clip in different ways, and a snapshot keeps each way', () => {
  const [crowd, other] = [crowdOf(), crowdOf()];
  const options = [{ facing: 'model' }, true, false];
  const ids = options.map((rootMotion) => {
    const id = crowd.spawn();
    crowd.play(id, 'turned', { rootMotion });
    return id;
  });
  // The crowd has its own copy.
  options[0].facing = 'joint';
  crowd.advance(0.4);
  other.restore(crowd.snapshot());
  for (const each of [crowd, other]) each.advance(1.6);
  const places = ids.map((id) => placeOf(crowd, id));
  expect(places).toEqual([near([2, 0, 0]), near([0, 2, 0]), near([0, 0, 0])]);
  expect(ids.map((id) => placeOf(other, id))).toEqual(places);
});

test('two nodes of a graph play one clip in different ways', () => {
  const states = { ahead: clip('turned'), aside: clip('turned', { rootMotion: { facing: 'model' } }) };
  const graph = stateMachine({ states, transitions: [{ from: 'ahead', to: 'aside', fade: 0 }] });
  const [crowd, other] = [crowdOf({ graph }), crowdOf({ graph })];
  const id = crowd.spawn();
  crowd.advance(1);
  crowd.travel(id, 'aside');
  other.restore(crowd.snapshot());
  other.advance(2);
  expect(placeOf(other, id)).toEqual(near([2, 1, 0]));
});

test.each([
  ['model', /rootMotion must be true, false or \{ facing, yaw \}/],
  [null, /rootMotion must be true, false or \{ facing, yaw \}/],
  [{ facing: 'left' }, /rootMotion: .*facing.*left/],
  [{ yaw: 1 }, /rootMotion: yaw must be/],
  [{ axes: 'x' }, /rootMotion: unknown option "axes"/],
])('%j is refused, and changes nothing', (rootMotion, message) => {
  const crowd = crowdOf();
  const id = crowd.spawn();
  crowd.play(id, 'turned');
  expect(() => crowd.play(id, 'arc', { rootMotion })).toThrow(message);
  expect(crowd.activeClips(id).map((active) => active.clip)).toEqual(['turned']);
  expect(() => crowdOf({ graph: clip('arc', { rootMotion }) })).toThrow(/rootMotion/);
});

test("a clip's facing or yaw in a crowd without root motion is warned of", () => {
  const warningsWith = (rootMotion) => {
    const crowd = crowdOf({ rootMotion: false });
    crowd.play(crowd.spawn(), 'turned', { rootMotion });
    return crowd.warnings;
  };
  expect([{ facing: 'model' }, false].map(warningsWith)).toEqual([
    [expect.stringMatching(/has a rootMotion option, which does nothing without/)],
    [],
  ]);
});
