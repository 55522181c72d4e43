// Writes the WGSL that hands a modifier its settings, inputs and lists as the structs that it declared.
import type { ModifierProgram } from '../../modifiers/stack/modifier-program.js';
import { DATA } from '../../modifiers/stack/stack-data.js';
import { REMAINDER, SPACE } from '../../modifiers/stack/target-code.js';
import { vectorCount, type WgslType } from '../../modifiers/stack/wgsl-struct.js';
import { wgslConstants } from '../shader-library.js';

/** The modifier's own WGSL, with the constants and loaders that it and the stack's files need. */
export function modifierSource(program: ModifierProgram): string {
  const { settingsType, inputsType, settingsAt, inputsAt } = program;
  const firstInput = 1 + program.targets.length;
  const parts = [
    wgslConstants(SPACE, 'SPACE_'),
    wgslConstants(REMAINDER, 'REMAINDER_'),
    wgslConstants({
      keptParts: program.setup.turnsOnly ? 1 : 3,
      targetsAt: DATA.targets,
      followsJoints: program.follows.size > 0,
      fadesWithDistance: program.modifier.common.lod,
    }),
    wgslConstants(program.setup.constants ?? {}),
    program.wgsl,
    ...program.listTypes.map((type, list) => listSource(type, `stackData[${program.listHeadersAt + list}]`)),
  ];
  const begin = program.stateStride > 0 ? ['beginState();'] : [];
  if (settingsType) {
    parts.push('var<private> settings: Settings;');
    parts.push(loader('stackSettings()', settingsType, (i) => `stackData[${settingsAt + i}]`));
    begin.push('settings = stackSettings();');
  }
  if (inputsType) {
    parts.push('var<private> inputs: Inputs;');
    parts.push(
      loader(
        'stackOwnInputs()',
        inputsType,
        (i) => `inputVector(${firstInput + i}) ^ stackData[${inputsAt + i}]`,
      ),
    );
    begin.push('inputs = stackOwnInputs();');
  }
  return [...parts, 'fn beginModifier() {', ...begin, '}'].join('\n');
}

function listSource(type: WgslType, header: string): string {
  const { name } = type;
  return [
    loader(
      `load${name}(index: u32)`,
      type,
      (i) => `stackData[${header}.x + index * ${vectorCount(type)} + ${i}]`,
    ),
    `fn ${name[0].toLowerCase()}${name.slice(1)}Count() -> u32 { return ${header}.y; }`,
  ].join('\n');
}

function loader(signature: string, type: WgslType, vector: (index: number) => string): string {
  const loads = Array.from({ length: vectorCount(type) }, (_, i) => `  let v${i} = ${vector(i)};\n`);
  const value = loadExpression(type, (word) => `v${word >> 2}.${'xyzw'[word & 3]}`);
  return `fn ${signature} -> ${type.name} {\n${loads.join('')}  return ${value};\n}`;
}

/** A WGSL expression that builds the type from words. `word` gives the expression for each. */
function loadExpression(type: WgslType, word: (index: number) => string, at = 0): string {
  const { name, scalars, fields, element } = type;
  if (fields) return `${name}(${fields.map((field) => loadExpression(field.type, word, at + field.at))})`;
  if (element) {
    const size = element.scalars.length;
    const items = Array.from({ length: scalars.length / size }, (_, i) =>
      loadExpression(element, word, at + i * size),
    );
    return `${name}(${items})`;
  }
  if (name === 'bool') return `(${word(at)} != 0)`;
  return name === 'f32' || name === 'i32' ? `bitcast<${name}>(${word(at)})` : word(at);
}
