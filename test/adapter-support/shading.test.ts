import { expect, test } from 'vitest';
import { shadingOf } from '../../src/adapter-support/shading/shading.js';
import { DEFAULT_MATERIAL } from '../../src/assets/material.js';

const texture = () => ({ bytes: new Uint8Array(1), mimeType: 'image/png' });
const drawing = {
  curves: new Map(),
  colors: new Map([...'rgba'].map((name, at) => [name, at])),
  variants: new Map(),
};
const shade = (fields) => shadingOf({ ...DEFAULT_MATERIAL, name: 'coat', ...fields }, drawing);

test('a material that is the same on every character has no shading', () => {
  expect(shade({ curves: [], colors: [] })).toBeUndefined();
});

test('four channels of one mask cost one sample, even through copies of its texture', () => {
  const mask = texture();
  const { wgsl, textures } = shade({
    colors: [...'rgba'].map((channel) => ({ name: channel, mask: { ...mask }, channel })),
  });
  expect(textures).toHaveLength(1);
  expect(wgsl.match(/textureSample/g)).toHaveLength(1);
  expect(wgsl.match(/phalanxColor\(/g)).toHaveLength(4);
});

test('more masks or variants than a shader can bind are refused', () => {
  const colors = Array.from({ length: 5 }, () => ({ name: 'r', mask: texture() }));
  expect(() => shade({ colors })).toThrow('Material "coat" has 5 colour masks, and at most 4 can be drawn.');
  const variants = { name: 'face', textures: Array.from({ length: 257 }, texture) };
  expect(() => shade({ variants })).toThrow('has 257 variants');
});
