// TSL nodes that read the palette. Every crowd shares them: each draw points them at its own buffers.
import { instanceIndex, storage, uint, uniform } from 'three/tsl';
import { StorageBufferAttribute, Vector3 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { checkInteger } from '../common/check.js';
import { buildOnImport } from './internals.js';

/** What a mesh of the crowd gives the nodes, just before it is drawn. */
export interface DrawBindings {
  readonly palette: StorageBufferAttribute;
  readonly lists: StorageBufferAttribute;
  readonly morphs: StorageBufferAttribute;
  readonly recordsAt: number;
  /** The point of the crowd's space that the mesh's own space starts from. */
  readonly origin: Vector3;
  readonly previousOrigin: Vector3;
  /** Reading it has the crowd keep one from then on. */
  readonly previousPalette: StorageBufferAttribute;
}

export const drawBindings = new WeakMap<THREE.Object3D, DrawBindings | undefined>();

/** Offsets in a record, as skinning.wgsl lists them. */
const RECORD = { slot: 3, tint: 4, userData: 5, hiddenParts: 6 };
const PARTS_PER_WORD = 24;

function perDraw<T extends THREE.Node>(node: T, key: keyof DrawBindings): T {
  const { value: unbound } = node as T & { value: unknown };
  return node.onObjectUpdate(({ object }) => drawBindings.get(object as THREE.Object3D)?.[key] ?? unbound);
}

const empty = (): StorageBufferAttribute => new StorageBufferAttribute(new Uint32Array(4), 4);

function table(name: string, key: keyof DrawBindings): THREE.StorageBufferNode<'vec4'> {
  return perDraw(storage(empty(), 'vec4').toReadOnly().setName(name), key);
}

export const { palette, previousPalette, morphs, origin, previousOrigin, record } = buildOnImport(() => {
  const lists = perDraw(storage(empty(), 'uint').toReadOnly(), 'lists');
  return {
    palette: table('phalanxPalette', 'palette'),
    previousPalette: table('phalanxPreviousPalette', 'previousPalette'),
    morphs: table('phalanxMorphs', 'morphs'),
    origin: perDraw(uniform(new Vector3()), 'origin'),
    previousOrigin: perDraw(uniform(new Vector3()), 'previousOrigin'),
    record: lists.element(perDraw(uniform(0, 'uint'), 'recordsAt').add(instanceIndex)),
  };
});

function header(offset: number): THREE.Node<'vec4'> {
  return buildOnImport(() => palette.element(record.add(offset)).toVarying().setInterpolation('flat'));
}

/** The character's `crowd.setTint`, linear rgba. The adapter has already multiplied the base colour by it. */
export const characterTint: THREE.Node<'vec4'> = header(RECORD.tint);

/**
 * The character's four numbers from `crowd.setUserData`, in either shader stage.
 *
 * @example
 * material.emissiveNode = color('red').mul(characterUserData.x); // a flash when hit
 */
export const characterUserData: THREE.Node<'vec4'> = header(RECORD.userData);

/** The character's `crowd.slot`: an index into buffers of your own, or a seed for variety. */
export const characterSlot: THREE.Node<'float'> = header(RECORD.slot).w;

const hiddenParts = header(RECORD.hiddenParts);

/**
 * Whether `crowd.setPartVisible` has hidden a part of the character. The adapter already leaves those out.
 *
 * @param part Its place in `crowd.drawing.parts`, from 0 to 95.
 */
export function isPartHidden(part: number): THREE.Node<'bool'> {
  const word = Math.floor(
    checkInteger('isPartHidden', 'part', part, 0, 4 * PARTS_PER_WORD - 1) / PARTS_PER_WORD,
  );
  const bits = uint([hiddenParts.x, hiddenParts.y, hiddenParts.z, hiddenParts.w][word]);
  return bits.bitAnd(uint(1 << (part % PARTS_PER_WORD))).notEqual(uint(0));
}
