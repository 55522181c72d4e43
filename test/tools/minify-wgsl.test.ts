import { expect, test } from 'vitest';
import { minifyWgsl } from '../../tools/minify-wgsl.js';

test.each([
  [
    'names at module scope and fields survive, a declaration to a line',
    '// Why.\nstruct Link {\n  size: f32, // Metres.\n}\n@group(0) @binding(0) var<storage, read> links: array<Link>;',
    'struct Link{size:f32}\n@group(0)@binding(0)var<storage,read>links:array<Link>;',
  ],
  [
    'a field that shares its name with a local',
    'fn area(size: f32, link: Link) -> f32 { return link.size * size; }',
    'fn area(a:f32,b:Link)->f32{return b.size*a;}',
  ],
  [
    'a local that hides a global, which its own value and later code still use',
    'fn go() { { let row = row + 1; use(row); } use(row); }',
    'fn go(){{let a=row+1;use(a);}use(row);}',
  ],
  [
    "a loop's counter ends with the loop",
    'fn go() { for (var step = 0; step < 2; step++) { if (true) { use(step); } use(step); } use(step); }',
    'fn go(){for(var a=0;a<2;a++){if(true){use(a);}use(a);}use(step);}',
  ],
  ['a hexadecimal float', 'const BIG = 0x1.8p+32f;', 'const BIG=0x1.8p+32f;'],
  ['a global with a short name is not hidden', 'fn go(first: f32) { a(first); }', 'fn go(b:f32){a(b);}'],
  [
    'a built-in value with the name of its parameter',
    '@fragment fn go(@builtin(position) position: vec4f) { use(position); }',
    '@fragment fn go(@builtin(position)a:vec4f){use(a);}',
  ],
  [
    'a function with an address space in it keeps its names',
    'fn go(size: f32) { { var<function> size = 1; use(size); } }',
    'fn go(size:f32){{var<function>size=1;use(size);}}',
  ],
  [
    'operators that would run together',
    'const ALL: array<u32, 1> = array(1 - -2 / *p & &q, 1e-3, 0xffu);',
    'const ALL:array<u32,1> =array(1- -2/ *p& &q,1e-3,0xffu);',
  ],
])('%s', (_, source, expected) => {
  expect(minifyWgsl(source)).toBe(`${expected}\n`);
});
