import cells from '../../shaders/common/cells.wgsl?raw';
import geometry from '../../shaders/modifiers/stack/geometry.wgsl?raw';
import model from '../../shaders/ragdoll/model.wgsl?raw';
import state from '../../shaders/ragdoll/state.wgsl?raw';
import { wgslConstants } from '../wgsl/constants.js';
import { BODY, HEADER, RAGDOLLS_PER_BLOCK } from './layout.js';
import { MAX_BODIES } from './model.js';

/** For a kernel that works on awake ragdolls, after `basePrelude` or one that includes it. Two storage buffers. */
export function statePrelude(): string {
  return [
    wgslConstants(HEADER, 'HEADER_'),
    wgslConstants(BODY, 'BODY_'),
    wgslConstants({ MAX_BODIES, RAGDOLLS_PER_BLOCK }),
    cells,
    geometry,
    model,
    state,
  ].join('\n');
}
