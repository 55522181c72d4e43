// Joins a user's WGSL to Phalanx's own. WGSL has no namespaces, so where both declare a name at module scope,
// Phalanx's declaration is renamed. The user's text is never changed, and a later release can add any name.
import { moduleDeclarations } from './declarations.js';
import { renameIdentifiers } from './rename.js';

const USER_PREFIX = 'usersOwn_';

/** How generated WGSL refers to a name of the user's, even where Phalanx declares that name too. */
export function userName(name: string): string {
  return USER_PREFIX + name;
}

/** WGSL that a user wrote, and the names that Phalanx's own declarations take to make way for it. */
export class UserWgsl {
  /** From each of the user's names to the name that a declaration of Phalanx's takes in its place. */
  private readonly substitutes: ReadonlyMap<string, string>;

  /** @param generatedNames Names that belong to the user but are declared by generated WGSL, through `userName`. */
  constructor(
    readonly source: string,
    generatedNames: readonly string[] = [],
  ) {
    let suffix = '_phalanx';
    while (source.includes(suffix)) suffix += '0';
    const names = [...moduleDeclarations(source).map(({ name }) => name), ...generatedNames];
    this.substitutes = new Map(names.map((name) => [name, name + suffix]));
  }

  /** The whole shader: `library`, with its clashing names renamed, and then the user's text. */
  join(library: string): string {
    // A name that the library only uses, such as `modify`, is how it calls the user's code.
    const declared = new Set(moduleDeclarations(library).map(({ name }) => name));
    const renamed = renameIdentifiers(library, (name) => {
      if (name.startsWith(USER_PREFIX)) return name.slice(USER_PREFIX.length);
      return declared.has(name) ? this.substitutes.get(name) : undefined;
    });
    return `${renamed}\n${this.source}`;
  }

  /** The buffers of both sides, by the names that they have in the joined shader. */
  bindings<Buffer>(
    library: Readonly<Record<string, Buffer>>,
    user: Readonly<Record<string, Buffer>>,
  ): Record<string, Buffer> {
    // A buffer that the user gives but does not declare must not replace one of the library's.
    const bindings = { ...user };
    for (const name in library) bindings[this.substitutes.get(name) ?? name] = library[name];
    return bindings;
  }
}
