import stepGait from '../../shaders/locomotion/step-gait.wgsl?raw';
import noGait from '../../shaders/simulate/no-gait.wgsl?raw';
import steer from '../../shaders/simulate/steer.wgsl?raw';
import { TRANSFORM } from '../blend-list/layout.js';
import { FULL_FACING_SPEED, MIN_FACING_SPEED } from '../control/movement/turning.js';
import { DEFAULT_TURN_RATE } from '../control/movement/turning.js';
import { STRIDE_PERIOD } from '../locomotion/gait-row.js';
import { HAS_SECOND, IS_PAUSED, PLAYS } from '../locomotion/gait-state.js';
import { BANK_HALF_LIFE, MAX_CATCH_UP, MAX_RATE, START_SHARE, SETTLED } from '../locomotion/gait-step.js';
import { GRAVITY } from '../locomotion/gait-table.js';
import { wgslConstants } from '../wgsl/constants.js';
import { playingNodesWgsl } from './simulated-gaits.js';
import { systemPrelude } from './system.js';

/**
 * The start of a kernel that turns characters and steps their gaits, as the CPU does after `setMotion`. A system that
 * has given its characters a velocity calls `steer` for each, once in each update. See shaders/simulate/steer.wgsl.
 * Up to five storage buffers.
 */
export function steeringPrelude(hasGaits: boolean): string {
  return [
    systemPrelude(),
    wgslConstants(TRANSFORM, 'TRANSFORM_'),
    wgslConstants({ MIN_FACING_SPEED, FULL_FACING_SPEED, DEFAULT_TURN_RATE }),
    steer,
    hasGaits ? gaitWgsl() : noGait,
  ].join('\n');
}

function gaitWgsl(): string {
  return [
    wgslConstants({ PLAYS, IS_PAUSED, HAS_SECOND, STRIDE_PERIOD }),
    wgslConstants({ GRAVITY, BANK_HALF_LIFE, MAX_CATCH_UP, MAX_RATE, START_SHARE, SETTLED }),
    playingNodesWgsl(),
    stepGait,
  ].join('\n');
}
