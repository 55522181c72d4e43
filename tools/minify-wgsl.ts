// Shrinks one WGSL file. Every name at module scope and every struct field survives, since other files, TypeScript
// and users' shaders refer to them.

const TOKEN =
  /[A-Za-z_]\w*|0[xX][\da-fA-F.]+(?:[pP][+-]?\d+)?[iufh]?|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[iufh]?|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S/g;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

const isName = (token: string): boolean => /^[A-Za-z_]/.test(token);

/** Keeps the layout, for text that people or other libraries' parsers will read. */
export function stripComments(source: string): string {
  return source.replace(/[ \t]*\/\/.*/g, '').replace(/(\r?\n)+/g, '\n');
}

/** A line for each declaration, with no spare spaces, and short names for parameters and local variables. */
export function minifyWgsl(source: string): string {
  const declarations = splitDeclarations(stripComments(source).match(TOKEN) ?? []);
  return declarations
    .map((tokens) => `${join(tokens.includes('fn') ? renameLocals(tokens) : tokens)}\n`)
    .join('');
}

function splitDeclarations(tokens: readonly string[]): string[][] {
  const declarations: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    declarations.at(-1)?.push(token);
    depth += Number(token === '{') - Number(token === '}');
    if (depth === 0 && (token === ';' || token === '}')) declarations.push([]);
  }
  return declarations.filter(({ length }) => length > 0);
}

/** One function's tokens. A local's name is in force from the end of its declaration to the end of its block. */
function renameLocals(tokens: readonly string[]): string[] {
  if (tokens.join('').includes('var<')) return [...tokens];
  const body = tokens.indexOf('{');
  /** For each token that is a local: how many others are in scope where it is declared. */
  const places = new Map<number, number>();
  const scope: { name: string; depth: number }[] = [];
  const pending: string[] = [];
  /** For each `for` that is open: the depth of its header, which is a scope that ends with its block. */
  const loops: number[] = [];
  let depth = 0;
  tokens.forEach((token, at) => {
    const before = tokens[at - 1];
    if (token === 'for') loops.push(++depth);
    else if (token === '{' || token === ';') {
      scope.push(...pending.splice(0).map((name) => ({ name, depth })));
      if (token === '{') depth++;
    } else if (token === '}') {
      if (--depth === loops.at(-1)) depth = (loops.pop() as number) - 1;
      while ((scope.at(-1)?.depth ?? 0) > depth) scope.pop();
    } else if (!isName(token) || before === '.' || before === '@') return;
    else if (at < body ? tokens[at + 1] === ':' : ['let', 'var', 'const'].includes(before))
      places.set(at, scope.length + pending.push(token) - 1);
    else {
      const place = scope.map(({ name }) => name).lastIndexOf(token);
      if (place >= 0) places.set(at, place);
    }
  });

  const others = new Set(tokens.filter((_, at) => !places.has(at) && tokens[at - 1] !== '.'));
  const names = [...LETTERS, ...[...LETTERS].map((letter) => `${letter}_`)].filter(
    (name) => !others.has(name),
  );
  if (Math.max(...places.values()) >= names.length) return [...tokens];
  return tokens.map((token, at) => names[places.get(at) ?? -1] ?? token);
}

function join(tokens: readonly string[]): string {
  return tokens
    .map((token, at) => {
      const next = tokens[at + 1] ?? '';
      if (token === ',' && (next === ')' || next === '}')) return '';
      const pair = token + next;
      const wouldMerge =
        pair.match(TOKEN)?.[0] !== token ||
        /^\/[/*]/.test(pair) ||
        /\w\w/.test(token.at(-1) + next.charAt(0));
      return wouldMerge ? `${token} ` : token;
    })
    .join('');
}
