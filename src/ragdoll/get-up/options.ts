import { checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import { unknownName } from '../../common/suggest.js';
import type { Controller } from '../../control/controller.js';

/** How fallen characters get up. A name is that of a state of the main state machine, or else that of a clip. */
export interface GetUpOptions {
  /** What plays for a character that lies on its back. For an animal, name the clip for one side here. */
  faceUp?: string;
  /** What plays for a character that lies on its front, or on its other side. */
  faceDown?: string;
  /** Seconds in which the body takes the clip's first pose. Default: 0.3, and up to 0.8 if it must roll over. */
  fade?: number;
}

export const MAX_FADE_SECONDS = 60;

/** Every name that the options may have. */
export function getUpNames({ bank, handles }: Controller): string[] {
  const clips = bank.sets.flatMap((set) => Array.from(set?.library ?? [], ({ name }) => name));
  return [...new Set([...(handles?.mainMachine?.states ?? []), ...clips])];
}

/** Returns a copy, with the defaults for what is left out. */
export function checkGetUpOptions(
  controller: Controller,
  operation: string,
  options: GetUpOptions,
  defaults: GetUpOptions = {},
): GetUpOptions {
  checkOptions(operation, options, ['faceUp', 'faceDown', 'fade']);
  const { faceUp = defaults.faceUp, faceDown = defaults.faceDown, fade = defaults.fade } = options;
  for (const option of ['faceUp', 'faceDown'] as const) {
    const name = options[option];
    if (name === undefined) continue;
    if (typeof name !== 'string')
      throw invalidArgument(operation, option, "a clip's or a state's name", name);
    const states = controller.handles?.mainMachine?.states;
    if (controller.bank.hasClip(name) || states?.includes(name)) continue;
    const kind = states ? 'clip or state' : 'clip';
    throw unknownName(operation, kind, name, controller.character.name, getUpNames(controller));
  }
  if (fade !== undefined) checkNumber(operation, 'fade', fade, 0, MAX_FADE_SECONDS);
  return { faceUp, faceDown, fade };
}
