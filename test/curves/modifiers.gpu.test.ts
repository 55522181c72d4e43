// Modifiers that read and write curves and morphs.
import {
  addCurves,
  blend2,
  clip,
  correctiveShapes,
  createClip,
  createHeightfield,
  defineModifier,
  standOnGround,
  twoBoneIk,
} from 'phalanx-gpu';
import { Quaternion } from 'three';
import { expect, test } from 'vitest';
import { signpost } from '../crowd/fixtures.js';
import { chainOf, pose, randomDirection, turn, vector } from '../modifiers/posing.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { drawnCurves } from './drawn-curves.js';

const gpu = useEngine();
const ramp = (name) => ({ name, times: [0, 1], values: [0, 1] });

function arm() {
  const character = chainOf([[0, 0, 0], [0, 1, 0], [0, 1, 0.1]]); // prettier-ignore
  const { skeleton } = character;
  const curves = [{ name: 'grip', times: [0, 1], values: [-0.5, 1.5] }];
  character.clips.add('', [createClip({ name: 'reach', skeleton, tracks: [], curves })]);
  return character;
}

/** How far the morph 'tall' lifts the signpost, which is its weight. */
const lift = async (crowd, id) => (await crowd.readVertices(id))[1] - 2;

/** Sets the curve 'twice' to twice the curve 'flash', and adds 'flash' to the morph 'tall'. */
const doubler = defineModifier({
  kind: 'doubler',
  options: [],
  setup: (_, rig) => ({
    wgsl: `
      struct Settings { flash: u32, twice: u32, tall: u32 }
      fn modify() {
        setCurveValue(settings.twice, 2 * curveValue(settings.flash));
        setMorphWeight(settings.tall, morphWeight(settings.tall) + curveValue(settings.flash));
      }`,
    writes: [],
    settings: { flash: rig.curve('flash'), twice: rig.curve('twice'), tall: rig.morph('tall')[0].morph },
  }),
});

test("a curve as an IK weight does what setInfluence does, and multiplies a character's own", async () => {
  const options = { root: 'j0', middle: 'j1', tip: 'j2', target: { position: [1, 0.5, 0.5] } };
  const driven = await gpu.crowd({
    character: arm(),
    modifiers: [twoBoneIk({ ...options, influenceCurve: 'grip' })],
  });
  const byHand = await gpu.crowd({ character: arm(), modifiers: [twoBoneIk(options)] });
  const [id, twin] = [driven.spawn(), byHand.spawn()];
  const expectInfluence = async (influence) => {
    byHand.modifier('twoBoneIk').setInfluence(twin, influence);
    const [ours, theirs] = [await pose(driven, id), await pose(byHand, twin)];
    expect(maxDifference(ours.numbers, theirs.numbers), `at ${influence}`).toBeLessThan(5e-4);
    return ours;
  };
  driven.play(id, 'reach');
  for (const [time, influence] of [
    [0.1, 0],
    [0.4, 0.3],
    [0.6, 0.7],
    [0.9, 1],
  ]) {
    // prettier-ignore
    driven.seek(id, time);
    await expectInfluence(influence);
  }
  expect((await expectInfluence(1)).at('j2').distanceTo(vector([1, 0.5, 0.5]))).toBeLessThan(1e-4);
  driven.setCurve(id, 'grip', 0.5);
  driven.modifier('twoBoneIk').setInfluence(id, 0.5);
  await expectInfluence(0.25);
});

test('an influence curve must exist, and cannot weigh a modifier that runs before blending', async () => {
  const create = (modifier, curves) => gpu.crowd({ character: arm(), modifiers: [modifier], curves });
  const reach = twoBoneIk({ root: 'j0', middle: 'j1', tip: 'j2', influenceCurve: 'grab' });
  await expect(create(reach)).rejects.toThrow(
    /twoBoneIk: no clip has the curve "grab".*"grip".*curves option/,
  );
  await create(reach, ['grab']);
  const ground = createHeightfield({ heights: [0, 0, 0, 1], columns: 2, cellSize: 1 });
  await expect(create(standOnGround({ ground, influenceCurve: 'grip' }))).rejects.toThrow(/setInfluence/);
});

test.each([
  ['a played clip', undefined],
  [
    'a masked graph',
    blend2(1, clip('raise'), clip('grow'), { mask: { morphs: ['tall'], curves: ['flash'] } }),
  ],
])(
  'custom WGSL reads and writes curves and morphs, after overrides and by its influence: %s',
  async (_, graph) => {
    const character = signpost();
    character.clips.set('grow', addCurves(character.clips.get('grow'), [ramp('flash'), ramp('other')]));
    const crowd = await gpu.crowd({ character, graph, modifiers: [doubler()] });
    const [plain, weak, overridden] = crowd.spawnMany(3);
    if (!graph) crowd.play(crowd.ids(), 'grow');
    crowd.modifier('doubler').setInfluence(weak, 0.5);
    crowd.setCurve(overridden, 'flash', 0.1);
    crowd.setMorph(overridden, 'tall', 0.7);
    gpu.engine.update(0.25);
    const drawn = await drawnCurves(crowd, [plain, weak, overridden]);
    expect(
      maxDifference(
        drawn.map(({ twice }) => twice),
        [0.5, 0.25, 0.2],
      ),
    ).toBeLessThan(2e-4);
    expect(drawn[0].other).toBeCloseTo(graph ? 0 : 0.25, 3);
    const lifts = [await lift(crowd, plain), await lift(crowd, weak), await lift(crowd, overridden)];
    expect(maxDifference(lifts, [0.5, 0.375, 0.8])).toBeLessThan(2e-4);
    // The CPU sees no modifier.
    expect(crowd.curve(plain, 'twice')).toBe(0);
  },
);

test("corrective shapes follow three.js's angles, on a joint that rests askew", async () => {
  const random = seededRandom(6);
  const rest = turn([1, 2, 3], 1.1);
  const raised = rest.clone().multiply(turn([0, 0, 1], 1));
  const character = chainOf([[0, 0, 0], { translation: [0, 1, 0], rotation: rest.toArray() }]);
  const shapes = [
    { joint: 'j1', range: [0.2, 2], curve: 'whole' },
    { joint: 'j1', axis: 'y', range: [0.5, -1.5], curve: 'twist' },
    { joint: 'j1', from: raised, range: [2.5, 0], curve: 'near' },
  ];
  const crowd = await gpu.crowd({ character, modifiers: [correctiveShapes({ shapes })] });
  const ids = crowd.spawnMany(20);
  const share = (angle, [from, to]) => Math.min(Math.max((angle - from) / (to - from), 0), 1);
  const expected = Array.from(ids, (id, i) => {
    const twist = random() * 4 - 2;
    const swing = turn(randomDirection(random).setY(0).toArray(), random() * 1.5);
    const rotation = new Quaternion().multiplyQuaternions(rest, swing).multiply(turn([0, 1, 0], twist));
    const tracks = [{ joint: 'j1', path: 'rotation', times: [0], values: rotation.toArray() }];
    crowd.clips.set(`pose ${i}`, createClip({ name: 'pose', skeleton: character.skeleton, tracks }));
    crowd.play(id, `pose ${i}`);
    const angles = [rotation.angleTo(rest), twist, rotation.angleTo(raised)];
    return angles.map((angle, shape) => share(angle, shapes[shape].range));
  });
  gpu.engine.update(0);
  const drawn = (await drawnCurves(crowd, ids)).flatMap(({ whole, twist, near }) => [whole, twist, near]);
  expect(maxDifference(drawn, expected.flat())).toBeLessThan(2e-4);
});

test('a corrective shape sets a morph, and a later modifier sees its curve', async () => {
  const shapes = [{ joint: 'arm', axis: 'z', range: [0, Math.PI / 2], morph: 'tall', curve: 'flash' }];
  const crowd = await gpu.crowd({
    character: signpost(),
    modifiers: [correctiveShapes({ shapes }), doubler()],
  });
  const id = crowd.spawn();
  crowd.play(id, 'raise');
  gpu.engine.update(0.4);
  expect(await lift(crowd, id)).toBeCloseTo(0.8, 3);
  const create = (shape) =>
    gpu.crowd({ character: signpost(), modifiers: [correctiveShapes({ shapes: [shape] })] });
  await expect(create({ joint: 'arm', range: [0, 1] })).rejects.toThrow(/shapes\[0\] drives nothing/);
  await expect(create({ joint: 'arm', range: [0, 1], morph: 'tal' })).rejects.toThrow(/Did you mean "tall"/);
  await expect(create({ joint: 'arm', range: [1, 1], morph: 'tall' })).rejects.toThrow(
    /two different angles/,
  );
});
