import { checkBoolean, checkNumbers, checkOptions } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import { toNumbers, type Vector3Input } from '../../common/vectors.js';
import type { Crowd, DrawnJoint } from '../../index.js';
import { asOperation } from '../as-operation.js';
import { Selection } from './selection.js';

export interface OverlayOptions {
  /** The characters to draw it on. Default null: everyone. */
  ids?: Ids | null;
  /** The mesh moves as a child of this joint would. Default: as a child of the character. */
  joint?: string;
  /** Added to the mesh's position, in the crowd's space. Default zero. */
  offset?: Vector3Input;
  /** Keeps the mesh's x and y axes along the screen's, and its size independent of the character's. Default false. */
  billboard?: boolean;
}

/** Where an overlay's mesh goes on each character. */
export interface Anchor {
  /** Undefined for the character's own transform. */
  readonly joint: DrawnJoint | undefined;
  readonly offset: readonly number[];
  readonly billboard: boolean;
}

export function readOverlayOptions(
  operation: string,
  crowd: Crowd,
  options: OverlayOptions,
): { selection: Selection; anchor: Anchor } {
  checkOptions(operation, options, ['ids', 'joint', 'offset', 'billboard']);
  const { ids = null, joint: name, offset: given = [0, 0, 0], billboard = false } = options;
  const offset = toNumbers(operation, 'offset', given, 'vector3');
  checkNumbers(operation, 'offset', offset, 3);
  checkBoolean(operation, 'billboard', billboard);
  const selection = new Selection(operation, crowd, ids);
  const joint = name === undefined ? undefined : asOperation(operation, () => crowd.drawing.joint(name));
  return { selection, anchor: { joint, offset: Array.from(offset), billboard } };
}
