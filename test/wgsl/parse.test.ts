import { describe, expect, test } from 'vitest';
import { computeEntryPoint, numberBindings } from '../../src/wgsl/bindings.js';
import { blankComments } from '../../src/wgsl/comments.js';
import { wgslConstants } from '../../src/wgsl/constants.js';
import { declaresFunction, moduleDeclarations } from '../../src/wgsl/declarations.js';
import { packedStruct } from '../../src/wgsl/packed-layout.js';
import { renameIdentifiers } from '../../src/wgsl/rename.js';
import { structMembers } from '../../src/wgsl/structs.js';

const DECOY = 'struct A { fake: u32 } @group(0) @binding(0) var<uniform> fake: u32; @compute fn fake() {';
const COMMENTS = [`// ${DECOY}\n`, `/* ${DECOY} */`, `/* /* */\n${DECOY} */`, `/* // */`, `// /*\r`];

test.each([
  ['a // b\nc', 'a     \nc'],
  ['a /* b /* c */ d */ e', 'a                   e'],
  ['a*/*b*/c', 'a*     c'],
  ['a /*/ b */ c', 'a          c'],
  ['/* //* */ a */b', '              b'],
  ['a // b\u2028c', 'a     \u2028c'],
  ['a /* /* never closed', 'a                   '],
  ['a / b * c', 'a / b * c'],
])('comments become spaces: %j', (source, code) => {
  expect(blankComments(source)).toBe(code);
});

describe.each(['', ...COMMENTS])('with %j between all the tokens', (comment) => {
  const spread = (text) => `${comment} ${text.replaceAll(' ', ` ${comment} `)}`;
  const shader = spread(`
    const N = 0x2u ; const_assert N > 1 ; alias Größe = f32 ; override gain : f32 ;
    struct AB { other : u32 }
    struct A { @align(16) x : vec3 < f32 > , @size(max(8,4)) y : array < array < B , N > , 3 > , z : bool , }
    struct B { joint : Joint }
    @group(0) @binding(7) var < storage , read_write > out : array < u32 > ;
    @binding(N) @group(0) var<uniform>params : A ; @group(0) @binding(7) var<storage> data : B ;
    @group(1) @binding(7) var<uniform> elsewhere : B ; @group(0) @binding(9) var picture : texture_2d<f32> ;
    fn helper ( a : u32 ) { const local = 1 ; { var<function> inner = 2 ; } }
    @compute @workgroup_size(1) fn start ( ) { }`);

  test('declarations at module scope are listed', () => {
    const found = moduleDeclarations(shader);
    expect(found.map(({ kind, name }) => `${kind} ${name}`).join(', ')).toBe(
      'const N, alias Größe, override gain, struct AB, struct A, struct B, var out, var params, var data, var elsewhere, var picture, fn helper, fn start',
    );
    for (const { kind, start } of found) expect(shader.startsWith(kind, start)).toBe(true);
    const functions = ['helper', 'fake', 'gain'].map((name) => declaresFunction(shader, name));
    expect(functions).toEqual([true, false, false]);
  });

  test('the buffers of group 0 are numbered in order', () => {
    const { code, bindings } = numberBindings(shader);
    expect(bindings).toEqual([
      { name: 'out', type: 'storage' },
      { name: 'params', type: 'uniform' },
      { name: 'data', type: 'read-only-storage' },
    ]);
    expect(blankComments(code).match(/(?<=@binding\()\w+/g)).toEqual(['0', '1', '2', '7', '9']);
    expect(computeEntryPoint(code)).toBe('start');
  });

  test('a struct is read and packed', () => {
    expect(structMembers(shader, 'A')).toEqual([
      { name: 'x', type: 'vec3<f32>' },
      { name: 'y', type: 'array<array<B,N>,3>' },
      { name: 'z', type: 'bool' },
    ]);
    expect(structMembers(shader, 'C')).toBeUndefined();
    const { scalars, fields } = packedStruct(shader, 'A', Error);
    expect(scalars).toEqual([...Array(3).fill('f32'), ...Array(6).fill('Joint'), 'bool']);
    expect(fields.map(({ at }) => at)).toEqual([0, 3, 9]);
  });
});

test.each([
  'struct A { a: array<f32> }',
  'struct A { a: A }',
  'struct A { a: array<vec4f, 1025> }',
  'fn f() { const N = 2; } struct A { a: array<f32, N> }',
])('%s cannot be packed', (source) => {
  expect(() => packedStruct(source, 'A', Error)).toThrow(/A\.a is a .* cannot be sent/);
});

test('renaming spares members, attributes, numbers and comments', () => {
  const shader = (x, size, position) => `
    // x size
    const ${size} = 0x1 + 1.e3; const xx = 1;
    struct S { x: ${x}, @size(${size}) size: array<u32, ${size}>, @builtin(position) position: vec4f }
    fn ${position}(${x}: S) { switch ${x} . size[${size}] { case ${size}: { let größex = ${x}.x; } } }`;
  const rename = (name) => (['x', 'size', 'position', 'e3', 'x1'].includes(name) ? `${name}2` : undefined);
  expect(renameIdentifiers(shader('x', 'size', 'position'), rename)).toBe(shader('x2', 'size2', 'position2'));
});

test('constants are named in upper snake case', () => {
  expect(wgslConstants({ turnRate: 3, IS_ON: true }, 'A_')).toBe(
    'const A_TURN_RATE = 3u;\nconst A_IS_ON = true;\n',
  );
});
