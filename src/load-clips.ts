// Joins the importer to retargeting, which know nothing of each other.
import { enableClipBinding } from './assets/binding/clip-binder.js';
import { listNames } from './assets/binding/match-joints.js';
import { needsRetarget } from './assets/binding/problems.js';
import type { Character } from './assets/character.js';
import { ClipLibrary } from './assets/clip-library.js';
import type { Clip } from './assets/clip.js';
import { checkChoice, checkOptions, invalidArgument } from './common/check.js';
import { PhalanxError } from './common/errors.js';
import { createTimeSlicer } from './common/time-slicer.js';
import { listClipSources, type ClipSources } from './import/clip-sources.js';
import { loadAll } from './import/load-all.js';
import { checkLoadOptions, LOAD_OPTIONS, type LoadOptions } from './import/load-options.js';
import { readOptions, type RetargetOptions } from './retarget/retarget-options.js';
import { retarget } from './retarget/retarget.js';

export type { ClipSources };

/** The options of `loadCharacter` apply to each file, and those of `retarget` to each file that is retargeted. */
export interface LoadClipsOptions
  extends Omit<LoadOptions, 'name'>, Pick<RetargetOptions, 'pinFeet' | 'boneMap' | 'profile'> {
  /** The clips are added as `prefix/name`. Default '', for their own names. */
  prefix?: string;
  /** 'auto' retargets a file only if binding it by joint name would be wrong. Default 'auto'. */
  retarget?: 'auto' | 'always' | 'never';
}

export interface LoadedClips {
  /** The new keys in `character.clips`, in the order of the files. */
  readonly names: readonly string[];
  /** Those of `names` whose clips were retargeted. The others were bound by joint name. */
  readonly retargeted: readonly string[];
  /** What was repaired, guessed or left out, in reading the files and in moving their clips. */
  readonly warnings: readonly string[];
}

/** One file's clips on the character's skeleton, in the file's order. */
interface MovedClips {
  readonly clips: readonly Clip[];
  readonly isRetargeted: boolean;
  readonly warnings: readonly string[];
}

const OPERATION = 'loadClips';
/** The part of the progress bar that stands for reading the files. */
const LOADING_SHARE = 0.85;

/**
 * Loads files of motion, in any format of `loadCharacter`, and adds their clips to `character.clips`. A file of the same
 * rig is bound by joint name, and any other is retargeted. If it rejects, it has added nothing.
 *
 * @example
 * const character = await loadCharacter('Y Bot.fbx');
 * await loadClips(character, { idle: 'Idle.fbx', walk: 'Walking.fbx' });
 */
export async function loadClips(
  character: Character,
  sources: ClipSources,
  options: LoadClipsOptions = {},
): Promise<LoadedClips> {
  if (!(character?.clips instanceof ClipLibrary))
    throw invalidArgument(OPERATION, 'the character', 'a Character, as from loadCharacter()', character);
  const listed = listClipSources(OPERATION, sources);
  const { prefix, mode, loading, retargeting } = splitOptions(options, character.clips);
  const { signal, onProgress } = options;

  let bytes = 0;
  const files = await loadAll(
    listed.map(({ source }) => source),
    {
      ...loading,
      onProgress: (progress) => {
        bytes = progress.bytes;
        onProgress?.({ ...progress, fraction: progress.fraction * LOADING_SHARE });
      },
    },
  );
  const keys = files.map((file, index) => keysOf(file, prefix, listed[index].name));
  checkKeys(character.clips, files, keys);

  const moved: MovedClips[] = [];
  for (const file of files) {
    moved.push(await moveClips(file, character, mode, retargeting));
    const fraction = 1 - (1 - LOADING_SHARE) * (1 - moved.length / files.length);
    onProgress?.({ stage: moved.length < files.length ? 'parsing' : 'done', fraction, bytes });
  }
  signal?.throwIfAborted();
  character.clips.addEntries(
    OPERATION,
    moved.flatMap(({ clips }, file) => clips.map((clip, index): [string, Clip] => [keys[file][index], clip])),
  );
  const warnings = files.flatMap((file, index) => [
    ...file.warnings.map((warning) => `${file.name}: ${warning}`),
    ...moved[index].warnings,
    ...describeIdleCurves(file, character),
  ]);
  return {
    names: keys.flat(),
    retargeted: keys.filter((_, index) => moved[index].isRetargeted).flat(),
    warnings: [...new Set(warnings)],
  };
}

/** Checks the options too, so that a mistake shows before anything is fetched. */
function splitOptions(
  options: LoadClipsOptions,
  library: ClipLibrary,
): {
  prefix: string;
  mode: LoadClipsOptions['retarget'];
  loading: LoadOptions;
  retargeting: RetargetOptions;
} {
  const own = ['prefix', 'retarget', 'pinFeet', 'boneMap', 'profile'];
  checkOptions(OPERATION, options, [...own, ...LOAD_OPTIONS.filter((option) => option !== 'name')]);
  const { prefix = '', retarget: mode = 'auto', pinFeet, boneMap, profile, ...loading } = options;
  const retargeting = { pinFeet, boneMap, profile, signal: options.signal };
  if (typeof prefix !== 'string') throw invalidArgument(OPERATION, 'prefix', 'text', prefix);
  checkChoice(OPERATION, 'retarget', mode, ['auto', 'always', 'never']);
  checkLoadOptions(loading, OPERATION);
  readOptions(OPERATION, retargeting, library);
  return { prefix, mode, loading, retargeting };
}

/** A name that the caller gives replaces that of a file's only clip, and is a prefix for several. */
function keysOf({ name: fileName, clips }: Character, prefix: string, name: string | undefined): string[] {
  if (clips.size === 0) throw new PhalanxError('invalid-argument', `${OPERATION}: ${fileName} has no clips.`);
  return clips.names.map((own) =>
    [prefix, name, name && clips.size === 1 ? '' : own].filter(Boolean).join('/'),
  );
}

function checkKeys(library: ClipLibrary, files: readonly Character[], keys: readonly string[][]): void {
  const owners = new Map<string, string>();
  files.forEach(({ name }, index) => {
    for (const key of keys[index]) {
      const owner = library.has(key) ? library.skeleton.name : owners.get(key);
      owners.set(key, name);
      if (owner === undefined) continue;
      throw new PhalanxError(
        'invalid-argument',
        `${OPERATION}: ${name} has a clip "${key}", and so has ${owner}. Give a prefix, or name the files as in ` +
          "{ walk: 'Walking.fbx' }.",
      );
    }
  });
}

/** What a curve does is kept in a material, so it does not come along with the clips. */
function describeIdleCurves(file: Character, character: Character): string[] {
  const followedBy = ({ meshes }: Character): Set<string> =>
    new Set(meshes.flatMap(({ material }) => (material.curves ?? []).map(({ curve }) => curve)));
  const [inFile, inCharacter] = [followedBy(file), followedBy(character)];
  const idle = [...file.clips]
    .flatMap(({ curves = [] }) => curves.map(({ name }) => name))
    .filter((name) => inFile.has(name) && !inCharacter.has(name));
  if (idle.length === 0) return [];
  return [
    `${file.name} animates its materials by ${listNames(idle)}, which no material of ${character.name} follows. ` +
      'Give it those curves with addMaterialCurves().',
  ];
}

async function moveClips(
  file: Character,
  character: Character,
  mode: LoadClipsOptions['retarget'],
  options: RetargetOptions,
): Promise<MovedClips> {
  const binder = enableClipBinding();
  const pause = createTimeSlicer(options.signal);
  const { skeleton } = character.clips;
  let byName: MovedClips | undefined;
  if (mode !== 'always') {
    const clips: Clip[] = [];
    try {
      for (const clip of file.clips) {
        await pause();
        clips.push(binder.bind(OPERATION, clip, skeleton));
      }
      byName = { clips, isRetargeted: false, warnings: binder.warningsOf(clips, skeleton) };
      if (mode === 'never' || !clips.some((clip) => binder.problemsOf(clip).some(needsRetarget)))
        return byName;
    } catch (error) {
      // Binding refuses a different rig.
      if (mode === 'never' || !(error instanceof PhalanxError)) throw error;
    }
  }
  try {
    const { clips, report } = await retarget(file, character, options);
    return { clips: [...clips], isRetargeted: true, warnings: report.warnings };
  } catch (error) {
    if (!byName || !(error instanceof PhalanxError) || error.code !== 'not-humanoid') throw error;
    return { ...byName, warnings: [...byName.warnings, error.message] };
  }
}
