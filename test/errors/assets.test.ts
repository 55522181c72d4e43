import * as P from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { biped, skeleton as body } from '../control/rig.js';
import { arm, PNG, TRIANGLE } from '../import/support/gltf-builder.js';
import { rawErrors, whole } from './wrong-values.js';

const bindings = [{ morph: 0, weight: 1 }];
const skeletonOptions = {
  name: 'stick',
  joints: [
    { name: 'a', translation: [0, 1, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] },
    { name: 'b', parent: 'a', translation: [0, -1, 0] },
  ],
  morphs: ['smile', { name: 'wink', node: 'face', weight: 0 }],
  expressions: new Map([
    ['happy', bindings],
    ['sad', { bindings, isBinary: true, overrideBlink: 'block' }],
  ]),
  humanoid: { Hips: 'a' },
};
const skeleton = P.createSkeleton(skeletonOptions);
const moments = [{ name: 'hit', time: 0.5 }];
const curves = [{ name: 'flash', times: [0, 1], values: [0, 1], interpolation: 'linear', rest: 0 }];
const clipOptions = {
  name: 'wave',
  skeleton,
  duration: 1,
  tracks: [
    { joint: 'a', path: 'translation', times: [0, 1], values: [0, 0, 0, 1, 1, 1], interpolation: 'step' },
    { morph: 'happy', times: [0], values: [1] },
  ],
  curves,
  events: moments,
  markers: moments,
};
const clip = P.createClip(clipOptions);
[clip.tracks, clip.events, clip.markers].forEach(whole);
const texture = {
  bytes: PNG,
  mimeType: 'image/png',
  wrapU: 'repeat',
  filter: 'linear',
  transform: [1, 0, 0, 1, 0, 0],
};
const meshOptions = {
  skeleton,
  name: 'flag',
  hidden: false,
  positions: TRIANGLE,
  normals: TRIANGLE,
  uvs: [0, 0, 1, 0, 0, 1],
  colors: TRIANGLE,
  indices: [0, 1, 2],
  joints: [0, 0, 0],
  weights: [1, 1, 1],
  skin: { joints: ['a'], inverseBinds: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] },
  morphTargets: [{ morph: 'smile', positions: TRIANGLE, normals: TRIANGLE }],
  material: {
    ...P.createMesh({ skeleton, positions: TRIANGLE, joint: 0 }).material,
    baseColorTexture: texture,
  },
};
const mesh = whole(P.createMesh(meshOptions));
const character = whole(P.createCharacter({ skeleton, meshes: [mesh], clips: [clip] }));
const field = { heights: [0, 0, 0, 1], columns: 2, cellSize: 1, origin: [0, 0] };
const profile = {
  name: 'stick',
  body: 'b',
  root: 'a',
  bones: [
    { name: 'a', aim: 'b' },
    { name: 'b', parent: 'a', required: true, aliases: ['c'] },
  ],
};
const boneMap = { version: 1, profile: 'stick', source: { a: 'a' }, target: { a: 'a' } };
const { signal } = new AbortController();
const nothing = () => undefined;
const loadOptions = {
  ...{ name: 'arm', signal, onProgress: nothing, scene: 0, keepFirstFrame: false, cache: false },
  ...{ resolve: nothing, fetch: nothing, allow: ['models'], dracoWasmUrl: 'draco.wasm' },
};
const onLibrary =
  (method) =>
  (...args) =>
    character.clips.clone()[method](...args);

/** What is accepted must also be usable: a wrong name, say, would otherwise fail in a later message. */
function buildAndUse(options) {
  const built = P.createSkeleton(options);
  built.findMorphs('none');
  expect(() => built.morph('none')).toThrow(P.PhalanxError);
  expect(() => built.joint('none')).toThrow(P.PhalanxError);
}

test.each([
  ['createSkeleton', buildAndUse, skeletonOptions],
  ['createClip', P.createClip, clipOptions],
  ['createMesh', P.createMesh, meshOptions],
  ['a rigid createMesh', P.createMesh, { skeleton, positions: TRIANGLE, joint: 'a' }],
  ['createCharacter', P.createCharacter, { name: 'stick', skeleton, meshes: [mesh], clips: [clip] }],
  ['createHeightfield', P.createHeightfield, field],
  ['heightAt', (x, z) => P.createHeightfield(field).heightAt(x, z), 0, 0],
  ['addCurves', P.addCurves, clip, curves],
  ['addEvents', P.addEvents, clip, moments],
  ['addMarkers', P.addMarkers, clip, moments],
  ['trimClip', P.trimClip, clip, 0, 'hit'],
  ['splitClip', P.splitClip, clip, { first: [0, 'hit'] }],
  ['retimeClip', P.retimeClip, clip, 2],
  ['measureVelocity', P.measureVelocity, clip, { feet: ['b'] }],
  ['clips.add', onLibrary('add'), 'more', [clip]],
  [
    'clips.add of another rig',
    (clips) => biped().clips.add('more', clips),
    [whole({ ...clip, tracks: [], skeleton: body })],
  ],
  ['clips.replace', onLibrary('replace'), 'more', [clip]],
  ['clips.set', onLibrary('set'), 'more', clip],
  ...['get', 'has', 'remove'].map((method) => [`clips.${method}`, onLibrary(method), 'wave']),
  ...['joint', 'findJoint'].map((method) => [method, (name) => skeleton[method](name), 'a']),
  ...['morph', 'findMorphs'].map((method) => [method, (name) => skeleton[method](name), 'smile']),
  ['parseBoneMap', P.parseBoneMap, boneMap],
  ['mapBones', P.mapBones, character, { profile, overrides: { a: 'a' } }],
  [
    'retarget',
    P.retarget,
    character,
    character,
    { clips: ['wave'], pinFeet: false, boneMap, profile, signal },
  ],
  ['loadCharacter', P.loadCharacter, arm().glb(), loadOptions],
  ['loadCharacter of files', P.loadCharacter, [new File([arm().glb()], 'arm.glb')]],
  ['clearCharacterCache', P.clearCharacterCache, 'arm.glb'],
])('%s throws only PhalanxErrors', async (_, call, ...args) => {
  expect(await rawErrors(call, args)).toEqual([]);
});

test.each([P.parseBoneMap, P.parseGraph])('%o refuses deeply nested text', (parse) => {
  for (const [open, close] of [
    ['[', ']'],
    ['{"version":', '}'],
  ])
    expect(() => parse(`${open.repeat(1e5)}1${close.repeat(1e5)}`)).toThrow(P.PhalanxError);
});
