import type { Character } from '../assets/character.js';
import type { ClipLibrary } from '../assets/clip-library.js';
import { MAX_BLEND_ENTRIES } from '../blend-list/layout.js';
import { checkInteger } from '../common/check.js';
import { givenName } from '../common/renamed-option.js';
import type { Graph, GraphNode } from '../graph/graph.js';
import type { RootMotionOptions } from './motion/root-motion-options.js';
import type { TickRateOptions } from './motion/tick-rate.js';

export interface ControllerOptions {
  character: Character;
  /** A node, a stored graph or its JSON text. Without one, drive the crowd by `play`. */
  graph?: GraphNode | Graph | string;
  /** The library to play from, made for the character's skeleton. Default: the character's own. */
  clips?: ClipLibrary;
  /** Seconds over which a clip fades into the one that is swapped in for it. Default 0. */
  swapFade?: number;
  /** Whether clips that travel move the character, and not just its pose. Default false. */
  rootMotion?: boolean | RootMotionOptions;
  /** Which clips of a blend or a fade fire their events: the leading one (default), all, or none. */
  clipEvents?: 'dominant' | 'all' | 'none';
  /** Seconds. Time then moves in whole steps of this length, and the rest waits for the next update. */
  fixedStep?: number;
  /** How often far characters are moved on the CPU. False moves every one in every update. */
  tickRate?: TickRateOptions | false;
  /** The most clips and masks in one character's pose, up to 64. Past it the lightest are dropped. Default 16. */
  maxBlendEntries?: number;
  /** @deprecated Use `maxBlendEntries`. */
  mostSteps?: number;
}

export const CONTROLLER_OPTIONS: readonly string[] = [
  'character',
  'graph',
  'clips',
  'swapFade',
  'rootMotion',
  'clipEvents',
  'fixedStep',
  'tickRate',
  'maxBlendEntries',
  'mostSteps',
];

export function maxBlendEntriesOf(options: ControllerOptions): number {
  const name = givenName('createCrowd', options, 'maxBlendEntries', 'mostSteps');
  return checkInteger('createCrowd', name, options[name] ?? 16, 2, MAX_BLEND_ENTRIES);
}
