// In: the user's ground. Out: the parts of a modifier's set-up that give its shader `groundAt`.
import fromFunction from '../../../shaders/modifiers/ground/function.wgsl?raw';
import fromHeightfield from '../../../shaders/modifiers/ground/heightfield.wgsl?raw';
import { toHeightfield, type Heightfield, type HeightfieldOptions } from '../../assets/heightfield.js';
import { checkOptions, invalidArgument } from '../../common/check.js';
import { declaresFunction } from '../../wgsl/declarations.js';
import type { ModifierBuffers, ModifierSetup, StructValues } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** Ground that your own WGSL describes. */
export interface GroundFunction {
  /** Defines `fn groundHeight(xz: vec2f) -> f32`, in world space. It may use all that a custom modifier may. */
  wgsl: string;
  /** The buffers that it declares, as for a custom modifier. */
  buffers?(device: GPUDevice): ModifierBuffers;
}

export type Ground = HeightfieldOptions | GroundFunction;

export interface GroundSetup extends Pick<ModifierSetup, 'buffers' | 'configure'> {
  /** Defines `struct Ground`, which must be `settings.ground`, `groundAt` and `mayBeSteeper`. */
  readonly builtInWgsl: string;
  readonly userWgsl?: string;
  readonly values?: StructValues;
  /** The current heightfield, unless the ground is a function. */
  readonly heightfield?: Heightfield;
}

export function setUpGround(rig: ModifierRig, ground: Ground): GroundSetup {
  const { operation } = rig;
  if (typeof ground !== 'object' || ground === null)
    throw invalidArgument(operation, 'ground', 'a heightfield or { wgsl }', ground);
  if ('wgsl' in ground) {
    checkOptions(`${operation}: ground`, ground, ['wgsl', 'buffers']);
    const { wgsl, buffers } = ground;
    if (typeof wgsl !== 'string' || !declaresFunction(wgsl, 'groundHeight'))
      throw invalidArgument(operation, 'ground.wgsl', 'WGSL with fn groundHeight(xz: vec2f) -> f32', wgsl);
    if (buffers !== undefined && typeof buffers !== 'function')
      throw invalidArgument(operation, 'ground.buffers', 'a function', buffers);
    return { builtInWgsl: fromFunction, userWgsl: wgsl, buffers };
  }

  let field = toHeightfield(operation, ground);
  return {
    builtInWgsl: fromHeightfield,
    values: gridOf(operation, field),
    get heightfield() {
      return field;
    },
    buffers: () => ({ groundHeights: field.heights }),
    configure(changes, operation) {
      checkOptions(operation, changes, ['ground']);
      const next = toHeightfield(operation, (changes.ground ?? field) as HeightfieldOptions);
      const values = gridOf(operation, next);
      field = next;
      return { ground: values };
    },
  };
}

function gridOf(operation: string, field: Heightfield): StructValues {
  const { origin, cellSize, columns, rows } = field;
  if (cellSize > 1e30) throw invalidArgument(operation, 'heightfield.cellSize', 'at most 1e30', cellSize);
  const corner = [origin[0], 0, origin[1]];
  const remainder = corner.map((part) => part - Math.fround(part));
  return { corner, remainder, cellSize, columns, rows, steepness: Math.min(steepnessOf(field), 1e30) };
}

/** The tangent of the steepest triangle. */
function steepnessOf({ heights, columns, cellSize }: Heightfield): number {
  let squared = 0;
  for (let row = 0; row + columns < heights.length; row += columns) {
    for (let near = row; near < row + columns - 1; near++) {
      const far = near + columns + 1;
      const alongX = heights[near + 1];
      const alongZ = heights[near + columns];
      squared = Math.max(
        squared,
        (alongX - heights[near]) ** 2 + (alongZ - heights[near]) ** 2,
        (alongX - heights[far]) ** 2 + (alongZ - heights[far]) ** 2,
      );
    }
  }
  return Math.sqrt(squared) / cellSize;
}
