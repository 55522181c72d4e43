import fc from 'fast-check';
import { mat4d as mat4, quatd as quat, vec3d as vec3, vec4d as vec4 } from 'wgpu-matrix';
import { expect, test } from 'vitest';
import { mat4d, quatd, vec3d, vec4d } from '../../src/common/math/index.js';

const number = fc.integer({ min: 1, max: 1e6 }).map((seed) => 3 * Math.sin(seed));
const list = (length) => fc.uniqueArray(number, { minLength: length, maxLength: length });
const unit = (length) => list(length).map((v) => v.map((x) => x / Math.hypot(...v)));
const ARGUMENTS = {
  s: number,
  v: list(3),
  u: unit(3),
  q: unit(4),
  m: list(16),
  r: unit(4).map((q) => [...mat4.fromQuat(q)]),
};

/** Each function, with a letter of `ARGUMENTS` for each argument. */
const CALLS = [
  [vec3d, vec3, 'create:sss copy:v add:vv addScaled:vvs subtract:vv multiply:vv scale:vs divScalar:vs'],
  [vec3d, vec3, 'normalize:v cross:vv lerp:vvs transformQuat:vq transformMat4:vm transformMat4Upper3x3:vm'],
  [vec3d, vec3, 'negate:v dot:vv length:v lengthSq:v distance:vv distanceSq:vv angle:vv'],
  [vec4d, vec4, 'addScaled:qqs normalize:q dot:qq'],
  [quatd, quat, 'identity: conjugate:q multiply:qq normalize:m slerp:qqs'],
  [quatd, quat, 'fromAxisAngle:us fromMat:r rotationTo:uu'],
  [mat4d, mat4, 'identity: copy:m multiply:mm inverse:m transpose:m determinant:m fromQuat:q translation:v'],
  [mat4d, mat4, 'translate:mv scale:mv uniformScale:ms getTranslation:m getScaling:m'],
  [mat4d, mat4, 'lookAt:vvu ortho:ssssss perspectiveReverseZ:sss perspectiveReverseZ:ssss'],
].flatMap(([ours, theirs, calls]) => calls.split(' ').map((call) => [...call.split(':'), ours, theirs]));

const toList = (result) => (typeof result === 'number' ? [result] : [...result]);

// 32-bit arithmetic anywhere would miss by 1e-7.
test.each(CALLS)('%s(%s) agrees with wgpu-matrix in double precision', (name, letters, ours, theirs) => {
  const inputs = fc.tuple(...[...letters].map((letter) => ARGUMENTS[letter]));
  for (const args of fc.sample(inputs, { seed: 1, numRuns: 30, unbiased: true })) {
    const expected = toList(theirs[name](...args));
    const actual = toList(ours[name](...args));
    expect(actual).toHaveLength(expected.length);
    actual.forEach((value, i) =>
      expect(Math.abs(value - expected[i])).toBeLessThan(1e-11 * (1 + Math.abs(value))),
    );
  }
});

test('degenerate input gives the documented results', () => {
  expect([...mat4d.inverse(mat4d.create())]).toEqual(new Array(16).fill(NaN));
  expect([...quatd.normalize([0, 0, 0, 0])]).toEqual([0, 0, 0, 1]);
  expect([...quatd.normalize([NaN, 0, 0, 1])]).toEqual([0, 0, 0, 1]);
  expect([...vec3d.normalize([0, 0, 0])]).toEqual([0, 0, 0]);
});

test.each([[[1, 0, 0]], [[0, 0.6, 0.8]]])('rotationTo takes %j to its opposite', (from) => {
  const to = vec3d.negate(from);
  expect(vec3d.distance(vec3d.transformQuat(from, quatd.rotationTo(from, to)), to)).toBeLessThan(1e-14);
});
