import { checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import type { Member } from '../../crowd/crowd.js';
import { MAX_MEMBERS } from '../layout.js';
import type { Members } from '../members.js';
import { ENTRY } from './enemy-reader.js';
import { ANY_RANGE } from './layout.js';

export interface NearestEnemyOptions {
  /** Metres. An enemy that is farther away does not count. Default: no limit. */
  within?: number;
}

export interface NearestEnemy extends Member {
  /** Metres between the two characters' positions. */
  distance: number;
}

/** The shaders' value for no enemy. */
const NO_MEMBER = 0xffffffff;

/** Metres. */
export function checkRange(operation: string, within = Infinity): number {
  return within === Infinity ? ANY_RANGE : Math.min(checkNumber(operation, 'within', within, 0), ANY_RANGE);
}

/** See `AgentGroup.readNearestEnemy`. */
export async function readEnemies(
  members: Members,
  slots: Uint32Array,
  options: NearestEnemyOptions,
): Promise<(NearestEnemy | undefined)[]> {
  const operation = 'readNearestEnemy';
  checkOptions(operation, options, ['within']);
  const range = checkRange(operation, options.within);
  if (slots.length > MAX_MEMBERS)
    throw invalidArgument(operation, 'the ids', `at most ${MAX_MEMBERS}`, slots);
  if (slots.length === 0) return [];
  const { space, crowd } = members;
  const { context } = crowd.poser.liveGpu(operation);
  const birth = space.enemies.births.read();
  let reading: Promise<ArrayBuffer> | undefined;
  space.engine.frameLoop.upload((commands) => {
    const own = members.system.uploaded;
    if (own) reading = space.gpuOn(context).encodeEnemyRead(commands, own, slots, range);
  });
  if (!reading) throw new PhalanxError('gpu-failed', `${operation}: the crowd could not be sent to the GPU.`);

  const words = new Uint32Array(await reading);
  const floats = new Float32Array(words.buffer);
  return Array.from(slots, (_, index) => {
    const at = index * ENTRY.words;
    const name = words[at + ENTRY.enemy];
    const enemy = name === NO_MEMBER ? undefined : space.enemies.find(name, birth);
    return enemy && { crowd: enemy.crowd, id: enemy.id, distance: floats[at + ENTRY.distance] };
  });
}
