import levelSpace from '../../../shaders/agents/surface/level-space.wgsl?raw';
import locate from '../../../shaders/agents/surface/locate.wgsl?raw';
import moveAlong from '../../../shaders/agents/surface/move-along.wgsl?raw';
import polygon from '../../../shaders/agents/surface/polygon.wgsl?raw';
import relocate from '../../../shaders/agents/surface/relocate.wgsl?raw';
import sight from '../../../shaders/agents/surface/sight.wgsl?raw';
import table from '../../../shaders/agents/surface/table.wgsl?raw';
import walk from '../../../shaders/agents/surface/walk.wgsl?raw';
import { wgslConstants } from '../../wgsl/constants.js';
import { DIRECTORY, EDGE, HEIGHTS, NO_POLYGON, POLYGON, SURFACE, TRIANGLE } from './layout.js';
import { RELOCATE_ALL } from './relocations.js';

/** The queries of the mesh, in level space. One storage buffer, `surface`. */
export function surfaceWgsl(): string {
  return [
    wgslConstants({ NO_POLYGON }),
    wgslConstants(SURFACE, 'SURFACE_'),
    wgslConstants(DIRECTORY, 'DIRECTORY_'),
    wgslConstants(POLYGON, 'POLYGON_'),
    wgslConstants(EDGE, 'EDGE_'),
    wgslConstants(HEIGHTS, 'HEIGHTS_'),
    wgslConstants(TRIANGLE, 'TRIANGLE_'),
    table,
    polygon,
    moveAlong,
    sight,
    locate,
  ].join('\n');
}

/** `surfaceWgsl`, and the conversions from world space. For a kernel that has `stepPrelude` and the agents' constants. */
export function levelWgsl(): string {
  return [surfaceWgsl(), levelSpace].join('\n');
}

export const WALK_WGSL: string = walk;
export const RELOCATE_WGSL: string = wgslConstants({ RELOCATE_ALL }) + relocate;
