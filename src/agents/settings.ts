// Each member's size, speed and side: their defaults, limits and places in the agent's row.
import { checkInteger, checkNumber, invalidArgument } from '../common/check.js';
import { AGENT, FLAG, MAX_DISTANCE, MAX_SPEED, type BitField } from './layout.js';

/** What a character is like as an agent. Lengths are in world space, whatever the character's scale. */
export interface AgentSettings {
  /** Metres, up to 10. With 0 it has no body: it avoids nobody, and nobody avoids it. Default: the navigation's `agentRadius`, or else 0.25. */
  radius?: number;
  /** Metres per second, up to 65. Default 1.34, a usual walk. */
  speed?: number;
  /** Metres per second squared, from 0.1 to 650. Default 6. */
  acceleration?: number;
  /** A whole number from 0 to 15. Of two agents, the one with the lower priority gives way more. Default 0. */
  priority?: number;
  /** A whole number from 0 to 255. Members of different teams are enemies, unless one is `NEUTRAL_TEAM`. Default 0. */
  team?: number;
  /** Metres between the two bodies, up to 650. An enemy that comes this close fires `'enemy'`. Default 0, for no such event. */
  reach?: number;
}

/** Settings for a list of characters: for each setting, one value for all or one each. */
export type AgentSettingsInput = { [Name in keyof AgentSettings]?: number | ArrayLike<number> };

export type SettingName = keyof AgentSettings;

interface Setting extends BitField {
  /** Stored steps per unit. 1 for a whole number. */
  readonly scale: number;
  readonly min: number;
  readonly max: number;
}

export const DEFAULT_SETTINGS: Required<AgentSettings> = {
  radius: 0.25,
  speed: 1.34,
  acceleration: 6,
  priority: 0,
  team: 0,
  reach: 0,
};

export const SETTINGS: Readonly<Record<SettingName, Setting>> = {
  radius: { word: AGENT.radiusAndSpeed, shift: 0, bits: 16, scale: 1000, min: 0, max: 10 },
  speed: { word: AGENT.radiusAndSpeed, shift: 16, bits: 16, scale: 1000, min: 0, max: MAX_SPEED },
  acceleration: { word: AGENT.accelerationAndReach, shift: 0, bits: 16, scale: 100, min: 0.1, max: 650 },
  reach: { word: AGENT.accelerationAndReach, shift: 16, bits: 16, scale: 100, min: 0, max: MAX_DISTANCE },
  priority: { ...FLAG.priority, scale: 1, min: 0, max: 15 },
  team: { ...FLAG.team, scale: 1, min: 0, max: 255 },
};

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export function checkSetting(operation: string, name: SettingName, value: number): number {
  const { scale, min, max } = SETTINGS[name];
  return (scale === 1 ? checkInteger : checkNumber)(operation, name, value, min, max);
}

/** One number, or `count` of them, as a list. The caller checks each. */
export function oneOrEach(
  operation: string,
  what: string,
  given: number | ArrayLike<number>,
  count: number,
): ArrayLike<number> {
  if (typeof given !== 'object' || given === null) return [given];
  if (given.length === 1 || given.length === count) return given;
  throw invalidArgument(operation, what, `one number, or ${count}`, given);
}

/** The settings that are given, each with its checked values. */
export function checkSettings(
  operation: string,
  input: AgentSettingsInput,
  count: number,
): [SettingName, ArrayLike<number>][] {
  return SETTING_NAMES.filter((name) => input[name] !== undefined).map((name) => {
    const values = oneOrEach(operation, name, input[name] as number | ArrayLike<number>, count);
    for (let i = 0; i < values.length; i++) checkSetting(operation, name, values[i]);
    return [name, values];
  });
}
