// TSL nodes that call the drawing contract's WGSL. Every crowd shares them: each draw points them at its own buffers.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as TSL from 'three/tsl';
import { StorageBufferAttribute, Vector3, Vector4 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { MAX_HIDABLE_PARTS } from '../adapter-support/contract-limits.js';
import { forPreviousPose, RECORD_WGSL, type ContractWgsl } from '../adapter-support/contract-wgsl.js';
import { JOINTS_WGSL } from '../adapter-support/overlay/joints-wgsl.js';
import { checkInteger } from '../common/check.js';
import type { CrowdDrawing } from '../index.js';
import { renameIdentifiers } from '../wgsl/rename.js';
import { buildOnImport } from './internals.js';

const { attribute, bool, Fn, instanceIndex, storage, uint, uniform, vec4, wgsl, wgslFn } = TSL;

export const ATTRIBUTE = {
  joints: 'phalanxJoints',
  weights: 'phalanxWeights',
  morphRange: 'phalanxMorphRange',
  partAndLevel: 'phalanxPartAndLevel',
} as const;

/** What a mesh of the crowd gives the nodes, just before it is drawn. */
export interface DrawBindings {
  readonly palette: StorageBufferAttribute;
  readonly lists: StorageBufferAttribute;
  readonly morphs: StorageBufferAttribute;
  /** The `recordsAt` of the view's lists for mesh LODs 0 to 3, and for 4 to 7. */
  readonly fineRecordsAt: Vector4;
  readonly coarseRecordsAt: Vector4;
  /** Where the mesh's origin is in the crowd's space. */
  readonly origin: Vector3;
  readonly previousOrigin: Vector3;
  /** Calling it makes the crowd keep its previous pose from then on. */
  previousPalette(): StorageBufferAttribute;
}

export const drawBindings = new WeakMap<THREE.Object3D, DrawBindings | undefined>();

/** The crowd that each of the adapter's materials draws. */
export const drawingsByMaterial = new WeakMap<THREE.Material, CrowdDrawing>();

const BUFFER_NAMES = ['phalanxPalette', 'phalanxPreviousPalette', 'phalanxMorphs', 'phalanxLists'];

/** WGSL that reads our buffers, as a code node. three.js wraps each storage buffer in a struct. */
function include(code: string, needs: readonly THREE.Node[]): THREE.CodeNode {
  return wgsl(
    renameIdentifiers(code, (name) => (BUFFER_NAMES.includes(name) ? `${name}.value` : undefined)),
    needs as never[],
  );
}

function perDraw<T extends THREE.Node>(node: T, key: keyof DrawBindings): T {
  const { value: unbound } = node as T & { value: unknown };
  return node.onObjectUpdate(({ object }) => {
    const bindings = drawBindings.get(object as THREE.Object3D);
    if (!bindings) return unbound;
    return key === 'previousPalette' ? bindings.previousPalette() : bindings[key];
  });
}

/** Indexes a vector or a matrix, which three.js's types allow only for arrays. */
export function elementOf<Type extends string>(
  node: THREE.Node,
  index: number | THREE.Node,
): THREE.Node<Type> {
  return (node as unknown as { element(index: unknown): THREE.Node<Type> }).element(index);
}

export const { buffers, origin, previousOrigin, record, part, normalBend } = buildOnImport(() => {
  const placeholder = (): StorageBufferAttribute => new StorageBufferAttribute(new Uint32Array(4), 4);
  const named = (name: string, key: keyof DrawBindings): THREE.Node =>
    perDraw(storage(placeholder(), 'vec4').toReadOnly().setName(name), key);
  const lists = perDraw(storage(placeholder(), 'uint').toReadOnly().setName('phalanxLists'), 'lists');
  const [fine, coarse] = (['fineRecordsAt', 'coarseRecordsAt'] as const).map((key) =>
    perDraw(uniform(new Vector4(), 'uvec4' as 'vec4'), key),
  );
  const partAndLevel = attribute(ATTRIBUTE.partAndLevel, 'uvec2');
  const findRecord = wgslFn(
    `fn phalanxFindRecord(fine: vec4u, coarse: vec4u, partAndLevel: vec2u, instance: u32) -> u32 {
      let recordsAt = select(fine, coarse, (partAndLevel.y & 4u) != 0u)[partAndLevel.y % 4u];
      return phalanxRecord(recordsAt, partAndLevel.x, instance);
    }`,
    [include(RECORD_WGSL, [lists])],
  );
  return {
    buffers: {
      palette: named('phalanxPalette', 'palette'),
      previousPalette: named('phalanxPreviousPalette', 'previousPalette'),
      morphs: named('phalanxMorphs', 'morphs'),
    },
    origin: perDraw(uniform(new Vector3()), 'origin'),
    previousOrigin: perDraw(uniform(new Vector3()), 'previousOrigin'),
    record: findRecord(fine, coarse, partAndLevel, instanceIndex) as THREE.Node<'uint'>,
    part: elementOf<'uint'>(partAndLevel, 0),
    normalBend: TSL.float(elementOf<'uint'>(partAndLevel, 1).shiftRight(uint(8))).div(255),
  };
});

type Included = 'current' | 'previous' | 'joints' | 'previousJoints';

let included: Record<Included, THREE.CodeNode> | undefined;

/**
 * The contract's WGSL as code nodes. They are made once, since a shader that held two copies would not compile.
 * A crowd object calls this when it is made, and so before three.js builds any shader for its meshes.
 */
export function includeContract(contract: ContractWgsl): NonNullable<typeof included> {
  if (included) return included;
  const current = include(contract.wgsl, [buffers.palette, buffers.morphs]);
  const previous = include(contract.previousWgsl, [current, buffers.previousPalette]);
  return (included = {
    current,
    previous,
    joints: include(JOINTS_WGSL, [current]),
    previousJoints: include(forPreviousPose(JOINTS_WGSL), [previous]),
  });
}

/**
 * Makes nodes that call `wrapper`, a WGSL function that may use the code of `needs`. On a mesh that is not a crowd's,
 * their value is `otherwise`.
 */
export function lookup<T extends THREE.Node>(
  wrapper: string,
  otherwise: () => T,
  needs: Included = 'current',
): (...inputs: THREE.Node[]) => T {
  let call: ReturnType<typeof wgslFn> | undefined;
  return (...inputs) =>
    Fn(({ geometry }: THREE.NodeBuilder) => {
      if (!included || !geometry?.hasAttribute(ATTRIBUTE.partAndLevel)) return otherwise();
      return (call ??= wgslFn(wrapper, [included[needs]]))(...inputs);
    })() as unknown as T;
}

/** Looks a value up in the vertex stage, and passes it on to the fragment stage. */
function perCharacter(name: string, value: string): THREE.Node<'vec4'> {
  const read = lookup(`fn ${name}(record: u32) -> vec4f { return ${value}; }`, () => vec4(0));
  return buildOnImport(() => read(record).toVarying().setInterpolation('flat'));
}

/** The character's `crowd.setTint`, linear rgba. The adapter has already multiplied the base colour by it. */
export const characterTint: THREE.Node<'vec4'> = perCharacter('phalanxReadTint', 'phalanxTint(record)');

/**
 * The character's four numbers from `crowd.setUserData`, in either shader stage.
 *
 * @example
 * material.emissiveNode = color('red').mul(characterUserData.x); // a flash when hit
 */
export const characterUserData: THREE.Node<'vec4'> = perCharacter(
  'phalanxReadUserData',
  'phalanxUserData(record)',
);

/** The character's `crowd.slot`: an index into buffers of your own, or a seed for variety. */
export const characterSlot: THREE.Node<'float'> = perCharacter(
  'phalanxReadSlot',
  'vec4f(f32(phalanxSlot(record)))',
).x;

/** All lookups that the fragment stage makes itself share this one varying. */
export const recordInEitherStage = buildOnImport(() => record.toVarying().setInterpolation('flat'));
const readIsHidden = lookup(
  'fn phalanxReadIsHidden(record: u32, part: u32) -> bool { return phalanxIsHidden(record, part); }',
  () => bool(false),
);

/**
 * Whether `crowd.setPartVisible` has hidden a part of the character. The adapter already leaves hidden parts out.
 *
 * @param part The part's index in `crowd.drawing.parts`, from 0 to 95.
 */
export function isPartHidden(part: number): THREE.Node<'bool'> {
  checkInteger('isPartHidden', 'part', part, 0, MAX_HIDABLE_PARTS - 1);
  return readIsHidden(recordInEitherStage, uint(part));
}
