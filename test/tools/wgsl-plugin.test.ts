import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { dropSpaces, loadWgsl } from '../../tools/wgsl-plugin.js';

test('spaces stay where two tokens would join, and each function keeps its line', () => {
  const code =
    'fn f(p: ptr<function, f32>) {\n  let a: vec2<f32> = b - -1 / *p;\n  return a & &c;\n}\nfn g() {}\n';
  expect(dropSpaces(code)).toBe(
    'fn f(p:ptr<function,f32>){let a:vec2<f32> =b- -1/ *p;return a& &c;}\nfn g(){}\n',
  );
});

test('the WGSL that users are handed keeps its layout', () => {
  expect(loadWgsl(resolve('shaders/drawing/skinning.wgsl'))).toMatch(/\{\n {2}let \w+ = /);
});
