// Lists what a piece of WGSL declares at module scope.
import { blankComments } from './comments.js';

export interface Declaration {
  readonly kind: 'alias' | 'const' | 'fn' | 'override' | 'struct' | 'var';
  readonly name: string;
  /** The index of the keyword in the source. Attributes come before it. */
  readonly start: number;
}

const BRACE_OR_DECLARATION =
  /[{}]|(?<!\p{XIDC})(alias|const|fn|override|struct|var)(?:\s*<[^>]*>\s*|\s+)(\p{XIDC}+)/gu;

/** In source order. Parameters, local variables and struct members are left out. */
export function moduleDeclarations(source: string): Declaration[] {
  const declarations: Declaration[] = [];
  let depth = 0;
  for (const match of blankComments(source).matchAll(BRACE_OR_DECLARATION)) {
    const [text, kind, name] = match;
    if (!kind) depth += text === '{' ? 1 : -1;
    else if (depth === 0) declarations.push({ kind: kind as Declaration['kind'], name, start: match.index });
  }
  return declarations;
}

export function declaresFunction(source: string, functionName: string): boolean {
  return moduleDeclarations(source).some(({ kind, name }) => kind === 'fn' && name === functionName);
}

/** The value of a module-scope `const` that is an integer literal. Undefined for any other name. */
export function integerConstant(source: string, constant: string): number | undefined {
  const found = moduleDeclarations(source).find(({ kind, name }) => kind === 'const' && name === constant);
  const literal = found && blankComments(source.slice(found.start)).match(/^[^=]*=\s*(\d\w*)\s*;/)?.[1];
  return literal ? parseInt(literal) : undefined;
}
