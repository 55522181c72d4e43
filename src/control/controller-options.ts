import type { Character } from '../assets/character.js';
import { ClipLibrary } from '../assets/clip-library.js';
import { MAX_BLEND_ENTRIES } from '../blend-list/layout.js';
import { checkChoice, checkInteger, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { givenName } from '../common/renamed-option.js';
import type { CurveName, Graph, GraphNode } from '../graph/graph.js';
import type { Fade } from '../graph/nodes/fade-curve.js';
import type { ClipEvents } from '../graph/runtime/evaluation-context.js';
import type { RootMotionOptions } from '../root-motion/root-motion-options.js';
import { checkSeconds } from './commands/checks.js';
import { curveIndex } from './commands/play-options.js';
import type { TickRateOptions } from './motion/tick-rate.js';

export interface ControllerOptions {
  character: Character;
  /** A node, a stored graph or its JSON text. Without one, drive the crowd by `play`. */
  graph?: GraphNode | Graph | string;
  /** The library to play from, made for the character's skeleton. Default: the character's own. */
  clips?: ClipLibrary;
  /** Seconds over which a clip fades into the clip that replaces it. Default 0. */
  swapFade?: number;
  /** The curve of that fade. Default 'linear'. */
  swapCurve?: CurveName;
  /** Whether clips that travel move the character, and not just its pose. Default false. */
  rootMotion?: boolean | RootMotionOptions;
  /** Which clips of a blend or a fade fire their events: the dominant clip (default), all, or none. */
  clipEvents?: 'dominant' | 'all' | 'none';
  /** Seconds. Time then moves in whole steps of this length, and the rest waits for the next update. */
  fixedStep?: number;
  /** How often far characters are moved on the CPU. False moves every character in every update. */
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
  'swapCurve',
  'rootMotion',
  'clipEvents',
  'fixedStep',
  'tickRate',
  'maxBlendEntries',
  'mostSteps',
];

const OPERATION = 'createCrowd';

/** The options that need no other code to be checked, with their defaults. */
export interface ControllerSettings {
  readonly library: ClipLibrary;
  readonly maxBlendEntries: number;
  readonly fixedStep: number | undefined;
  readonly clipEvents: ClipEvents;
  readonly swapFade: Fade;
}

export function checkControllerOptions(options: ControllerOptions): ControllerSettings {
  checkOptions(OPERATION, options, CONTROLLER_OPTIONS);
  const { clipEvents = 'dominant', fixedStep } = options;
  const maxEntries = givenName(OPERATION, options, 'maxBlendEntries', 'mostSteps');
  return {
    library: libraryOf(options),
    maxBlendEntries: checkInteger(OPERATION, maxEntries, options[maxEntries] ?? 16, 2, MAX_BLEND_ENTRIES),
    fixedStep: fixedStep === undefined ? undefined : checkNumber(OPERATION, 'fixedStep', fixedStep, 1e-4, 60),
    clipEvents: checkChoice(OPERATION, 'clipEvents', clipEvents, ['dominant', 'all', 'none']),
    swapFade: {
      fade: checkSeconds(OPERATION, 'swapFade', options.swapFade ?? 0),
      curve: curveIndex(OPERATION, options.swapCurve, 'swapCurve'),
    },
  };
}

function libraryOf({ character, clips = character?.clips }: ControllerOptions): ClipLibrary {
  if (!(character?.clips instanceof ClipLibrary))
    throw invalidArgument(OPERATION, 'character', 'a Character, as from loadCharacter()', character);
  if (clips instanceof ClipLibrary && clips.skeleton === character.skeleton) return clips;
  throw invalidArgument(
    OPERATION,
    'clips',
    "a library of the character's skeleton, such as character.clips.clone()",
    clips,
  );
}
