import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { describeDifference, isFloatBuffer } from '../../tools/naga/compare.js';
import { uncheckedFiles } from '../../tools/naga/coverage.js';
import { loadWgsl } from '../../tools/wgsl-plugin.js';

const floats = (...values) => new Uint8Array(Float32Array.from(values).buffer);
const integers = (...values) => new Uint8Array(Uint32Array.from(values).buffer);
const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => /\.(wgsl|ts)$/.test(path))
    .map((path) => `${folder}/${path}`);

test('no shader ends a loop with `break if`, be it for drawing or written by TypeScript', () => {
  const sources = ['shaders', 'src', 'demo/examples'].flatMap(sourcesIn);
  expect(sources.filter((path) => /\bcontinuing\s*\{/.test(readFileSync(path, 'utf8')))).toEqual([]);
});

test('rounding is no difference, but a wrong float, a NaN and an integer that is off by one are', () => {
  expect(describeDifference(floats(0, 1, 100), floats(-1e-7, 1.00001, 100.001), false)).toBeUndefined();
  for (const wrong of [0.52, NaN, Infinity])
    expect(describeDifference(floats(1, 0.5), floats(1, wrong), false)).toMatch(/word 1 is 0.5 in Dawn/);
  expect(describeDifference(integers(0, 70_000), integers(1, 70_001), false)).toMatch(/^2 words differ/);
});

test('in a buffer that is declared as floats, a subnormal may be flushed to 0', () => {
  const code = `struct Pair { a: vec3f, b: f32 } struct Row { a: vec3f, stamp: u32 }
    var<storage> pairs: array<Pair>; var<storage> rows: array<Row>; var<storage>ids:array<u32>; var<storage>all:array<vec4f>;`;
  const names = ['pairs', 'rows', 'ids', 'all'];
  expect(names.filter((name) => isFloatBuffer(code, name))).toEqual(['pairs', 'all']);
  expect(describeDifference(floats(0, 1), floats(5e-39, 1), false, true)).toBeUndefined();
  expect(describeDifference(floats(0, 1), floats(5e-39, 1.1), false, true)).toMatch(
    /^1 words differ; word 1/,
  );
});

test('a list that atomics fill may be in any order, but must hold the same entries', () => {
  expect(describeDifference(integers(3, 1, 2), integers(1, 2, 3), true)).toBeUndefined();
  expect(describeDifference(integers(3, 1, 2), integers(1, 2, 2), true)).toBeDefined();
});

test('a compute shader that no kernel holds is reported, wherever it lies', () => {
  const leftOut = ['shaders/adapter-support/indirect-draws.wgsl', 'shaders/modifiers/body/lean.wgsl'];
  const kernels = sourcesIn('shaders')
    .filter((path) => !leftOut.includes(path) && path !== 'shaders/render/light.wgsl')
    .map((path) => loadWgsl(resolve(path)).replaceAll('@binding(0)', '@binding(7)'));
  const reported = uncheckedFiles(kernels).map((line) => line.split(':')[0]);
  expect(reported.sort()).toEqual(leftOut);
});
