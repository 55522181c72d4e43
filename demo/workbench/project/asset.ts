import {
  loadCharacter,
  mapBones,
  type BoneAssignments,
  type BoneReport,
  type Character,
  type LoadOptions,
  type Modifier,
} from 'phalanx-gpu';
import {
  loadMannequin,
  MANNEQUIN_BODY,
  MANNEQUIN_CLIPS,
  MANNEQUIN_FILES,
  mannequinUrl,
} from '../../shared/mannequin.js';

/** One opened model or motion, with what the user has changed about it. */
export interface Asset {
  /** The model's file name. */
  readonly name: string;
  readonly character: Character;
  /** The modifiers that a VRM file specifies. */
  readonly modifiers: readonly Modifier[];
  /** The model, under its `plainName`, and the side files that it asked for, by their paths from the model's folder. */
  readonly files: ReadonlyMap<string, Blob | URL>;
  /** For the sample, whose clips come in a file each: clip name to path. */
  readonly clipFiles?: Readonly<Record<string, string>>;
  /** Corrections to the bones that were detected. Replaced, never edited. */
  corrections: BoneAssignments;
  /** Undefined until the user edits the suggested graph. */
  graphText?: string;
  /** Names of meshes. */
  readonly hiddenParts: Set<string>;
  /** The weights that the user has set. At 0 a morph is left to the clips. */
  readonly morphs: Map<string, number>;
}

const unedited = (): Pick<Asset, 'corrections' | 'hiddenParts' | 'morphs'> => ({
  corrections: {},
  hiddenParts: new Set(),
  morphs: new Map(),
});

export const hiddenInFile = ({ meshes }: Character): Set<string> =>
  new Set(meshes.filter(({ hidden }) => hidden).map(({ name }) => name));

export async function loadSample(): Promise<Asset> {
  return {
    name: MANNEQUIN_BODY,
    character: await loadMannequin(),
    modifiers: [],
    files: new Map(MANNEQUIN_FILES.map((file) => [file, mannequinUrl(file)])),
    clipFiles: MANNEQUIN_CLIPS,
    ...unedited(),
  };
}

const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** @param sideFiles By lower-case file name, since a drop or a picker says nothing of folders. */
export async function loadAsset(
  model: File,
  sideFiles: ReadonlyMap<string, File>,
  options: LoadOptions,
): Promise<Asset> {
  const files = new Map([[plainName(model.name), model]]);
  const resolve = (uri: string): File | undefined => {
    const path = uri.replaceAll('\\', '/');
    const file = sideFiles.get(fileName(path).toLowerCase());
    if (file) files.set(path, file);
    return file;
  };
  const { modifiers, ...character } = await loadCharacter(model, { ...options, resolve });
  return {
    name: model.name,
    character,
    modifiers,
    files,
    ...unedited(),
    hiddenParts: hiddenInFile(character),
  };
}

/** A file name without any character that a file system or a web server might refuse. */
export const plainName = (name: string): string => name.replace(/[^\p{L}\p{N}_.-]+/gu, '_');

export const isSample = (asset: Asset): boolean => asset.clipFiles !== undefined;

export const bonesOf = (asset: Asset): BoneReport =>
  mapBones(asset.character, { overrides: asset.corrections });
