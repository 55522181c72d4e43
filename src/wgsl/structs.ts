// Reads a struct's declaration, so that TypeScript need not repeat its layout.
import { blankComments } from './comments.js';

export interface StructMember {
  readonly name: string;
  /** As written, without spaces: `f32`, `array<vec4f,3>`. */
  readonly type: string;
}

/** The members in order of declaration. Undefined if `source` declares no such struct. */
export function structMembers(source: string, struct: string): StructMember[] | undefined {
  for (const [, name, body] of blankComments(source).matchAll(/\bstruct\s+(\p{XIDC}+)\s*\{([^}]*)\}/gu)) {
    if (name !== struct) continue;
    // A type ends at the comma before the next member's attributes or name.
    const members = body.matchAll(/(\p{XIDC}+)\s*:([^]*?)(?=,\s*(?:@|\p{XIDC}+\s*:|$)|$)/gu);
    return Array.from(members, ([, name, type]) => ({ name, type: type.replace(/\s/g, '') }));
  }
  return undefined;
}
