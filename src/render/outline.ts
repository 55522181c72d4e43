import { Selection } from '../adapter-support/overlay/selection.js';
import { checkNumber, checkOptions } from '../common/check.js';
import type { Ids } from '../common/ids.js';
import { readVector, type ColorInput } from '../common/vectors.js';
import type { Crowd } from '../index.js';

export interface OutlineOptions {
  /** The characters to outline, or null for everyone. Default: nobody. */
  ids?: Ids | null;
  /** Linear rgb, which light, fog and exposure do not change. Default yellow. */
  color?: ColorInput;
  /** In metres. Default 0.02. */
  width?: number;
}

/** A line round some of a crowd's characters. Made by `renderer.addOutline`. */
export interface Outline {
  /** Replaces the selection: one id, a list, or null for everyone. A despawned character leaves it by itself. */
  select(ids: Ids | null): void;
  /** Stops drawing it. Removing its crowd from the renderer does that too. */
  remove(): void;
}

/** What a renderer keeps of an outline from one device to the next. */
export interface OutlineSettings {
  readonly selection: Selection;
  /** The shader's `Outline`. */
  readonly uniform: Float32Array<ArrayBuffer>;
  isRemoved: boolean;
}

export function outlineSettings(operation: string, crowd: Crowd, options: OutlineOptions): OutlineSettings {
  checkOptions(operation, options, ['ids', 'color', 'width']);
  const { ids = [], color = [1, 0.8, 0], width = 0.02 } = options;
  const rgb = readVector(operation, 'color', color, 'rgb');
  checkNumber(operation, 'width', width, 0);
  return {
    selection: new Selection(operation, crowd, ids),
    uniform: Float32Array.of(rgb[0], rgb[1], rgb[2], width),
    isRemoved: false,
  };
}
