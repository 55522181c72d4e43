import type { Character } from '../assets/character.js';
import { importCharacter } from './load-character.js';
import type { LoadProgress } from './load-job.js';
import type { CharacterSource, LoadOptions } from './load-options.js';

/** Loads files side by side, and stops all of them when one fails. Progress is for all, and its stage is never 'done'. */
export async function loadAll(
  sources: readonly CharacterSource[],
  options: LoadOptions,
): Promise<Character[]> {
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
  signal.throwIfAborted();
  const each = sources.map((): LoadProgress => ({ stage: 'fetching', fraction: 0, bytes: 0 }));
  const report = (index: number, progress: LoadProgress): void => {
    if (signal.aborted) return;
    each[index] = progress;
    options.onProgress?.({
      stage: each.some(({ stage }) => stage === 'fetching') ? 'fetching' : 'parsing',
      fraction: each.reduce((sum, { fraction }) => sum + fraction, 0) / each.length,
      bytes: each.reduce((sum, { bytes }) => sum + bytes, 0),
    });
  };
  try {
    return await Promise.all(
      sources.map((source, index) =>
        importCharacter(source, { ...options, signal, onProgress: (progress) => report(index, progress) }),
      ),
    );
  } catch (error) {
    failure.abort(error);
    throw error;
  }
}
