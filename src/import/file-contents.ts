import type { Character } from '../assets/character.js';
import type { Clip } from '../assets/clip.js';

/** What a format's reader returns. None of it ever changes, so callers can share it. */
export interface FileContents extends Pick<Character, 'skeleton' | 'meshes' | 'vrm'> {
  readonly clips: readonly Clip[];
}

export interface LoadedFile extends FileContents {
  readonly warnings: readonly string[];
}
