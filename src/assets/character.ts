import type { Wardrobe } from '../wardrobe/wardrobe.js';
import type { ClipLibrary } from './clip-library.js';
import type { Mesh } from './mesh.js';
import type { Skeleton } from './skeleton.js';
import type { Vrm } from './vrm.js';

/** What the members of a crowd have in common: a skeleton, the meshes on it, and clips that move it. */
export interface Character {
  /** For messages: usually the file's name. */
  readonly name: string;
  readonly skeleton: Skeleton;
  /** In the order of the file's scene. Empty for a file of motion alone. */
  readonly meshes: readonly Mesh[];
  readonly clips: ClipLibrary;
  /** What was repaired or left out on the way in. */
  readonly warnings: readonly string[];
  /** Springs, colliders, constraints and gaze, for a file that has VRM's extensions. */
  readonly vrm?: Vrm;
  /** What its members can wear, for a character made by `createWardrobe`. */
  readonly wardrobe?: Wardrobe;
}
