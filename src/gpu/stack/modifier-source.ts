// Generates the WGSL between the stack and a modifier: constants, and loaders that rebuild the modifier's structs
// from `stackData` and from the character's row of inputs.
import { listFunctionNames, type ModifierProgram } from '../../modifiers/stack/modifier-program.js';
import { DATA } from '../../modifiers/stack/stack-data.js';
import { REMAINDER, SPACE } from '../../modifiers/stack/target-code.js';
import { wgslConstants } from '../../wgsl/constants.js';
import { vectorCount, type PackedType } from '../../wgsl/packed-layout.js';
import { structMembers } from '../../wgsl/structs.js';
import { userName } from '../../wgsl/user-wgsl.js';

/** Gives the name by which generated code refers to one of the modifier's structs or list functions. */
type Naming = (name: string) => string;

/** All of the modifier's WGSL that a user did not write. Pass it through `program.userWgsl.join`. */
export function modifierSource(program: ModifierProgram): string {
  const { builtInWgsl, settingsType, inputsType, settingsAt, inputsAt, listHeadersAt } = program;
  const namingOf = ({ name }: PackedType): Naming => (structMembers(builtInWgsl, name) ? String : userName);
  const parts = [
    wgslConstants(SPACE, 'SPACE_'),
    wgslConstants(REMAINDER, 'REMAINDER_'),
    wgslConstants({
      isRotationOnly: program.rotationOnly,
      inputTableAt: DATA.inputTable,
      targetsAt: DATA.targets,
      followsJoints: program.follows.size > 0,
      isRootModifier: program.setup.isRoot ?? false,
      fadesWithDistance: program.modifier.common.lod,
      hasInfluenceCurve: program.modifier.common.influenceCurve !== undefined,
    }),
    builtInWgsl,
    ...program.listTypes.map((type, list) =>
      listSource(type, namingOf(type), `stackData[${listHeadersAt + list}]`),
    ),
  ];
  const begin = program.stateStride > 0 ? ['beginState();'] : [];
  const addVariable = (variable: string, type: PackedType, vector: (index: number) => string): void => {
    const naming = namingOf(type);
    parts.push(`var<private> ${variable}: ${naming(type.name)};`);
    parts.push(loader(`unpack${type.name}()`, type, naming, vector));
    begin.push(`${variable} = unpack${type.name}();`);
  };
  if (settingsType) addVariable('settings', settingsType, (i) => `stackData[${settingsAt + i}]`);
  // A row stores each word xor its default. See InputRows.
  const firstInput = 1 + program.targets.length;
  if (inputsType)
    addVariable('inputs', inputsType, (i) => `inputVector(${firstInput + i}) ^ stackData[${inputsAt + i}]`);
  return [...parts, 'fn beginModifier() {', ...begin, '}'].join('\n');
}

/** @param header An expression for the list's header: its offset in `stackData`, and its length. */
function listSource(type: PackedType, naming: Naming, header: string): string {
  const { load, count } = listFunctionNames(type.name);
  const vector = (i: number): string => `stackData[${header}.x + index * ${vectorCount(type)} + ${i}]`;
  return [
    loader(`${naming(load)}(index: u32)`, type, naming, vector),
    `fn ${naming(count)}() -> u32 { return ${header}.y; }`,
  ].join('\n');
}

/** A function that returns the struct. `vector` gives the expression for each `vec4u` that holds it. */
function loader(
  signature: string,
  type: PackedType,
  naming: Naming,
  vector: (index: number) => string,
): string {
  const loads = Array.from({ length: vectorCount(type) }, (_, i) => `  let v${i} = ${vector(i)};\n`);
  return `fn ${signature} -> ${naming(type.name)} {\n${loads.join('')}  return ${construct(type, naming, 0)};\n}`;
}

/** An expression that builds the type from a loader's vectors, starting at the word `at`. */
function construct(type: PackedType, naming: Naming, at: number): string {
  const { name, scalars, fields, element } = type;
  if (fields)
    return `${naming(name)}(${fields.map((field) => construct(field.type, naming, at + field.at))})`;
  if (element) {
    const size = element.scalars.length;
    const items = Array.from({ length: scalars.length / size }, (_, i) =>
      construct(element, naming, at + i * size),
    );
    return `${typeName(type, naming)}(${items})`;
  }
  const word = `v${at >> 2}.${'xyzw'[at & 3]}`;
  if (name === 'bool') return `(${word} != 0)`;
  return name === 'f32' || name === 'i32' ? `bitcast<${name}>(${word})` : word;
}

/**
 * An array's type is spelled out, since naga takes an inferred `array<u32, 2>` for another type than `array<Joint, 2>`.
 * Its length is a number, since the declaration may use a constant of the user's.
 */
function typeName({ name, scalars, fields, element }: PackedType, naming: Naming): string {
  if (fields) return naming(name);
  if (!element || !name.startsWith('array')) return name;
  return `array<${typeName(element, naming)}, ${scalars.length / element.scalars.length}>`;
}
