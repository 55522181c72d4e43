import * as v from 'valibot';
import { quote, type LoadJob } from '../load-job.js';
import { header, ITEMS, type Item, type ListName } from './schema.js';
import type { TextureListName } from './textures.js';

type UncommonCode = typeof import('./uncommon/uncommon-features.js');

/** `value[key]`, for a value of any shape. */
export function field(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[key] : undefined;
}

/** A glTF file's JSON. Each entry is checked when it is first read, so unused entries cost nothing. */
export class GltfJson {
  readonly defaultScene: number | undefined;
  readonly extensionsUsed: readonly string[];
  readonly extensionsRequired: readonly string[];
  private readonly checked = new Map<ListName, unknown[]>();
  private uncommonCode: Promise<UncommonCode> | undefined;

  constructor(
    readonly job: LoadJob,
    readonly root: unknown,
  ) {
    if (!field(root, 'asset') && !field(root, 'nodes')) {
      throw job.error(
        'invalid-file',
        'this is JSON, but not glTF: it has no "asset". Check the URL or path.',
      );
    }
    const { asset, scene, extensionsUsed, extensionsRequired } = this.parse(header, root, 'the file');
    if (/^[013-9]/.test(asset.version)) {
      throw job.error(
        'invalid-file',
        `this is glTF version ${quote(asset.version)}. Convert it to glTF 2.0.`,
      );
    }
    // A later minor version is compatible, unless it says that it is not.
    if (parseFloat(asset.minVersion) > 2) {
      throw job.error(
        'invalid-file',
        `it needs a reader of glTF ${quote(asset.minVersion)} (asset.minVersion). Export it as glTF 2.0.`,
      );
    }
    if (!asset.version.startsWith('2')) job.warn('The file states no glTF version, and was read as 2.0.');
    this.defaultScene = scene;
    this.extensionsUsed = extensionsUsed;
    this.extensionsRequired = extensionsRequired;
  }

  /** Fetches the code for what many files lack. */
  uncommon(): Promise<UncommonCode> {
    return (this.uncommonCode ??= this.job.import('glTF', import('./uncommon/uncommon-features.js')));
  }

  /** A top-level list, unchecked. */
  list(list: ListName | TextureListName): readonly unknown[] {
    const items = field(this.root, list) ?? [];
    if (!Array.isArray(items)) throw this.job.damaged(`"${list}" is not a list`);
    return items;
  }

  has(list: ListName | TextureListName, index: number | undefined): index is number {
    return index !== undefined && index < this.list(list).length;
  }

  get<L extends ListName>(list: L, index: number): Item<L> {
    const items = this.list(list);
    if (index >= items.length) {
      throw this.job.damaged(`${list}[${index}] is used, but there are only ${items.length} ${list}`);
    }
    let checked = this.checked.get(list);
    if (!checked) this.checked.set(list, (checked = new Array<unknown>(items.length)));
    return (checked[index] ??= this.parse(ITEMS[list], items[index], `${list}[${index}]`)) as Item<L>;
  }

  /** An extension of the whole file, unchecked. */
  extension(name: string): unknown {
    return field(field(this.root, 'extensions'), name) ?? undefined;
  }

  /** An extension of one node, unchecked. */
  nodeExtension(node: number, name: string): unknown {
    return field(field(this.list('nodes')[node], 'extensions'), name) ?? undefined;
  }

  parse<S extends v.GenericSchema>(schema: S, value: unknown, where: string): v.InferOutput<S> {
    const result = v.safeParse(schema, value, { abortEarly: true });
    if (result.success) return result.output;
    const [issue] = result.issues;
    const path = v.getDotPath(issue);
    const problem = issue.input === undefined ? 'is missing' : `is wrong (${issue.message.slice(0, 160)})`;
    throw this.job.damaged(`${where}${path ? `.${path.slice(0, 160)}` : ''} ${problem}`);
  }
}
