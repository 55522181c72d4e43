import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MagicString from 'magic-string';
import { parseSync, Visitor, type ESTree, type Plugin } from 'vite';

const SOURCE = join(import.meta.dirname, '../src');

/** A table's fields, by the table's name. */
type Tables = Map<string, Map<string, number>>;

/** The number fields of a module's `const NAME = { … } as const`. */
function tablesIn({ body }: ESTree.Program): Tables {
  const tables: Tables = new Map();
  for (const statement of body) {
    const declaration = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    if (declaration?.type !== 'VariableDeclaration' || declaration.kind !== 'const') continue;
    for (const { id, init } of declaration.declarations) {
      if (id.type !== 'Identifier' || !/^[A-Z_]+$/.test(id.name) || init?.type !== 'TSAsExpression') continue;
      const { expression, typeAnnotation } = init;
      const type = typeAnnotation.type === 'TSTypeReference' ? typeAnnotation.typeName : undefined;
      const isConst = type?.type === 'Identifier' && type.name === 'const';
      if (isConst && expression.type === 'ObjectExpression') tables.set(id.name, numberFields(expression));
    }
  }
  return tables;
}

function numberFields({ properties }: ESTree.ObjectExpression): Map<string, number> {
  const fields = new Map<string, number>();
  for (const property of properties) {
    if (property.type !== 'Property' || property.computed) return new Map();
    const { key, value } = property;
    if (key.type === 'Identifier' && value.type === 'Literal' && typeof value.value === 'number')
      fields.set(key.name, value.value);
  }
  return fields;
}

function importedTables(path: string, { body }: ESTree.Program, watch: (path: string) => void): Tables {
  const tables: Tables = new Map();
  for (const statement of body) {
    if (statement.type !== 'ImportDeclaration') continue;
    const wanted = statement.specifiers.filter(({ local }) => /^[A-Z_]+$/.test(local.name));
    const from = join(dirname(path), statement.source.value.replace(/\.js$/, '.ts'));
    if (wanted.length === 0 || !from.endsWith('.ts') || !existsSync(from)) continue;
    watch(from);
    const theirs = tablesIn(parseSync(from, readFileSync(from, 'utf8')).program);
    for (const specifier of wanted) {
      const isNamed = specifier.type === 'ImportSpecifier' && specifier.imported.type === 'Identifier';
      const fields = isNamed && theirs.get((specifier.imported as ESTree.IdentifierName).name);
      if (fields) tables.set(specifier.local.name, fields);
    }
  }
  return tables;
}

/**
 * Replaces each use of a layout, such as `HEAD.speed`, with its number. JavaScript engines look a table up at every use
 * if it is exported, or if a bundler has made it a `var`. That costs a tenth of the time of a character's plan.
 */
export function layoutPlugin(): Plugin {
  return {
    name: 'phalanx-layouts',
    enforce: 'pre',
    transform(code, id) {
      if (!id.endsWith('.ts') || !join(id).startsWith(SOURCE) || !/\b[A-Z_]+\.[a-z]/.test(code))
        return undefined;
      const { program } = parseSync(id, code);
      const imported = importedTables(id, program, (path) => this.addWatchFile(path));
      const tables = new Map([...imported, ...tablesIn(program)]);
      const edited = new MagicString(code);
      new Visitor({
        MemberExpression({ object, property, computed, start, end }) {
          if (computed || object.type !== 'Identifier' || property.type !== 'Identifier') return;
          const value = tables.get(object.name)?.get(property.name);
          if (value !== undefined) edited.update(start, end, `(${value})`);
        },
      }).visit(program);
      return edited.hasChanged()
        ? { code: edited.toString(), map: edited.generateMap({ hires: 'boundary' }) }
        : undefined;
    },
  };
}
