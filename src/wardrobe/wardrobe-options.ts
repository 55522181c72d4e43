import type { Character } from '../assets/character.js';
import type { Texture } from '../assets/material.js';
import type { Mesh } from '../assets/mesh.js';
import { invalidArgument } from '../common/check.js';
import type { ColorInput, QuaternionInput, Vector3Input } from '../common/vectors.js';

/** The name of one of the body's parts, a mesh, or a character loaded from another file, which stands for its meshes. */
export type ItemMesh = string | Mesh | Character;

/** Where an item's origin is, along its joint's axes and in the units of model space. */
export interface ItemOffset {
  position?: Vector3Input;
  rotation?: QuaternionInput;
  scale?: number;
}

export interface ItemOptions {
  /** An empty list is an item that shows nothing, such as no hat. */
  meshes: ItemMesh | readonly ItemMesh[];
  /** For a file that has no bones, such as a hat: the body's joint that carries it. Default: bind by joint name. */
  joint?: string;
  /** Only with `joint`. */
  offset?: ItemOffset;
  /** Not drawn while this item is worn: parts of the body, whole slots, or items as `slot/item`. */
  hides?: readonly string[];
  /** How likely `randomize` is to choose it, relative to the slot's other items. Default 1. */
  weight?: number;
}

/** Chooses meshes. With both lists, a mesh must be in both. */
export interface MeshFilter {
  /** Names of meshes, whole slots, or items as `slot/item`. */
  parts?: readonly string[];
  /** Names of materials. */
  materials?: readonly string[];
}

export interface ColorOptions extends MeshFilter {
  /** White where the colour applies, and black where it does not, such as on skin. Default: it applies everywhere. */
  mask?: Texture;
  /** The mask's channel, so that one image can serve four colours. Default 'r'. */
  channel?: 'r' | 'g' | 'b' | 'a';
  /** Linear rgb. What `randomize` chooses from. Without any, it leaves this colour alone. */
  choices?: readonly ColorInput[];
}

export interface VariantOptions extends MeshFilter {
  /** Base colour textures, by name. Characters spawn with the first. */
  textures: Readonly<Record<string, Texture>>;
}

export interface WardrobeOptions {
  /** By slot, and then by item. A character wears one item of each slot, at first the first. */
  slots?: Readonly<Record<string, Readonly<Record<string, ItemOptions['meshes'] | ItemOptions>>>>;
  /** Colours that each character chooses. They multiply the base colour, and are white at first. */
  colors?: Readonly<Record<string, ColorOptions>>;
  /** Sets of textures, of which each character chooses one. */
  variants?: Readonly<Record<string, VariantOptions>>;
}

export const OPERATION = 'createWardrobe';

/** The entries of an option that holds things by name. */
export function namedEntries<T>(what: string, byName: Readonly<Record<string, T>>): [string, T][] {
  if (Object.prototype.toString.call(byName) !== '[object Object]')
    throw invalidArgument(OPERATION, what, 'an object with an entry for each name', byName);
  return Object.entries(byName);
}

/** `namedEntries`, for something to choose from. */
export function choiceEntries<T>(what: string, byName: Readonly<Record<string, T>>): [string, T][] {
  const entries = namedEntries(what, byName);
  if (entries.length === 0) throw invalidArgument(OPERATION, `the number of ${what}`, 'at least 1', 0);
  return entries;
}
