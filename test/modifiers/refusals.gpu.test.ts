import * as phalanx from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { chainOf, crowdWith, pose } from './posing.js';

const { aim, boneOverride, breathing, ccdIk, convertTransform, copyTransform, defineModifier, fabrikIk } =
  phalanx;
const { footPlacement, jacobianIk, lean, limitAngularVelocity, lookAt, splineIk, twistDisperser, twoBoneIk } =
  phalanx;
const gpu = useEngine();
const character = chainOf([[0, 0, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0]], [{ name: 'apart', parent: 'j0' }]); // prettier-ignore
const chain = { root: 'j0', tip: 'j3' };
const feet = { ground: 'hits', legs: ['j3'] };
const custom = (setup) =>
  defineModifier({ kind: 'custom', options: [], setup: () => ({ writes: [], ...setup }) })();

test.each([
  [/twoBoneIk "reach": "j1" has no grandparent/, () => twoBoneIk({ name: 'reach', tip: 'j1' })],
  [/no joint "j33".*Did you mean "j3"/, () => twoBoneIk({ tip: 'j33' })],
  [/tip must be a joint's name, not undefined/, () => twoBoneIk({})],
  [/"j1" to "apart" is not a chain.*"apart" hangs on "j0"/, () => twoBoneIk({ middle: 'j1', tip: 'apart' })],
  [/are not three joints/, () => twoBoneIk({ root: 'j2', tip: 'j3' })],
  [/unknown option "poll". Did you mean "pole"/, () => twoBoneIk({ tip: 'j3', poll: 1 })],
  [/target must be \{ position, space \} or/, () => twoBoneIk({ tip: 'j3', target: [0, 1, 0] })],
  [/influence must be a finite number from 0 to 1/, () => twoBoneIk({ tip: 'j3', influence: 2 })],
  [/two modifiers are named "twoBoneIk"/, () => [twoBoneIk({ tip: 'j3' }), twoBoneIk({ tip: 'j2' })]],
  [/each modifier must be the result of a call/, () => twoBoneIk],
  [/"j3" to "j0" is not a chain/, () => fabrikIk({ root: 'j3', tip: 'j0' })],
  [/"j1" is both root and tip/, () => splineIk({ root: 'j1', tip: 'j1' })],
  [/iterations must be a whole number/, () => ccdIk({ ...chain, iterations: 0 })],
  [/limits names "apart"/, () => ccdIk({ ...chain, limits: { apart: { cone: 1 } } })],
  [
    /max in the limit of "j1"/,
    () => ccdIk({ ...chain, limits: { j1: { hinge: [1, 0, 0], min: 1, max: 0 } } }),
  ],
  [/tips has "j3" twice/, () => jacobianIk({ root: 'j0', tips: ['j3', 'j3'] })],
  [/both `tips` and/, () => jacobianIk({ ...chain, tips: ['j2'] })],
  [/tilt must be 3 values/, () => splineIk({ ...chain, tilt: [1] })],
  [/not a humanoid. Give `joints`/, () => lookAt()],
  [/not a humanoid. Give `chest`/, () => breathing()],
  [/both halfLife and smoothing/, () => lookAt({ joints: ['j3'], halfLife: 1, smoothing: 1 })],
  [/halfLife must be a finite number of at least 0/, () => lookAt({ joints: ['j3'], halfLife: -1 })],
  [/both halfLife and smoothing/, () => footPlacement({ ...feet, halfLife: 0, smoothing: 0 })],
  [/halfLife must be a finite number from 0/, () => footPlacement({ ...feet, halfLife: NaN })],
  [/both rotationOnly and turnsOnly/, () => custom({ wgsl: '', rotationOnly: true, turnsOnly: true })],
  [/rotationOnly must be true or false/, () => custom({ wgsl: '', rotationOnly: 1 })],
  [/WGSL with fn groundHeight/, () => footPlacement({ ...feet, ground: { wgsl: '// fn groundHeight()' } })],
  [/forward and up are in line/, () => lookAt({ joints: ['j3'], forward: [0, 2, 0] })],
  [/is not a chain/, () => lean({ joints: ['j1', 'apart'] })],
  [/"j3" to "j1" is not a chain/, () => aim({ joint: 'j1', chain: ['j3'] })],
  [/rotation must be true, false, or axes/, () => copyTransform({ from: 'j1', to: 'j2', rotation: 'w' })],
  [/to: options must be an object/, () => convertTransform({})],
  [/"j3" is not on the way to "j2"/, () => twistDisperser({ source: 'j2', joints: ['j3'] })],
  [/leaves no joint/, () => limitAngularVelocity({ exclude: ['j0'] })],
  [/Settings.m is a mat4x4f/, () => custom({ wgsl: 'struct Settings { m: mat4x4f }' })],
  [/unknown option "b"/, () => custom({ wgsl: 'struct Settings { a: f32 }', settings: { b: 1 } })],
  [/no struct Link/, () => custom({ wgsl: '', lists: { Link: [] } })],
  [/a Joint must be a whole number from -1 to 4/, () => custom({ wgsl: '', writes: [5] })],
])('a set-up is refused: %s', async (message, make) => {
  const create = async () => gpu.crowd({ character, modifiers: [make()].flat() });
  await expect(create()).rejects.toMatchObject({
    name: 'PhalanxError',
    message: expect.stringMatching(message),
  });
});

test('a bad call is refused, and changes nothing', async () => {
  const { crowd, ids, id, handle, before } = await crowdWith(
    gpu,
    character,
    boneOverride({ name: '__proto__', joint: 'j1' }),
    3,
  );
  crowd.despawn(ids[2]);
  const two = ids.subarray(0, 2);
  const calls = [
    [/no character has the id/, () => handle.setTarget(ids, [1, 2, 3])],
    [/position\[4\] must be a finite number, not NaN/, () => handle.setTarget(two, [1, 2, 3, 4, NaN, 6])],
    [/3 numbers for all, or 6 for one set each/, () => handle.setTarget(two, [1, 2, 3, 4])],
    [/space must be one of/, () => handle.setTarget(id, [1, 2, 3], { space: 'screen' })],
    [/no target "rotation"/, () => handle.setTarget(id, [1, 2, 3], { target: 'rotation' })],
    [/must be a quaternion/, () => handle.setRotation(two, [1, 0, 0, 0, 0, 0, 0, 0])],
    [/Add it to the modifier's `follows`/, () => handle.followJoint(id, 'apart')],
    [/influence must be a finite number from 0 to 1/, () => handle.setInfluence(two, [0.5, 1.5])],
    [/fade must be/, () => handle.setInfluence(id, 0, { fade: -1 })],
    [/active must be true or false/, () => handle.setActive(id, 0)],
    [/no input "scael".*Did you mean "scale"/, () => handle.set(id, 'scael', [2, 2, 2])],
    [/scale must be a finite number from/, () => handle.set(two, 'scale', [2, 2, 2, 2, 2, 1e9])],
    [/with STORAGE usage/, () => handle.setTargetBuffer(new Float32Array(4))],
    [/no settings that can change/, () => handle.configure({})],
    [/no modifier "reach"/, () => crowd.modifier('reach')],
  ];
  for (const [message, call] of calls) expect(call).toThrow(message);
  expect([handle.influence(id), handle.isActive(id)]).toEqual([1, true]);
  expect((await pose(crowd, id)).numbers).toEqual(before.numbers);
  crowd.destroy();
  expect(() => handle.setTarget(id, [1, 2, 3])).toThrow(/destroyed/);
  expect(() => handle.setTargetBuffer(null)).toThrow(/destroyed/);
});
