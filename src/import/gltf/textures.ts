// In: a material's reference to a texture. Out: its image, still encoded, and how to sample it.
// This is downloaded only for a file that has textures.
import * as v from 'valibot';
import type { Texture } from '../../assets/material.js';
import { IMAGE_TYPES, imageType } from '../image-type.js';
import { quote } from '../load-job.js';
import type { ReadSideFile } from '../source/side-files.js';
import { keepFileError, type BufferViews } from './buffer-views.js';
import type { GltfJson } from './gltf-json.js';
import { finite, index, lenient, name, numbers, section } from './schema.js';

type Image = Pick<Texture, 'bytes' | 'mimeType'>;

const textureReference = lenient(
  v.object({
    index,
    texCoord: lenient(index, 0),
    scale: lenient(finite, 1),
    extensions: section({
      KHR_texture_transform: lenient(
        v.object({
          offset: lenient(numbers(2), [0, 0]),
          rotation: lenient(finite, 0),
          scale: lenient(numbers(2), [1, 1]),
          texCoord: lenient(index),
        }),
      ),
    }),
  }),
);

export type TextureReference = NonNullable<v.InferOutput<typeof textureReference>>;

/** Undefined for anything but a reference to a texture. */
export function parseReference(value: unknown): TextureReference | undefined {
  return v.parse(textureReference, value);
}

/** Some of a material's textures, in the order in which they were asked for. */
export interface MaterialTextures {
  readonly references: readonly (TextureReference | undefined)[];
  /** Undefined also where a reference could not be followed. */
  readonly textures: readonly (Texture | undefined)[];
  /** The TEXCOORD set that they all read. */
  readonly uvSet: number;
}

const imageSource = section({ source: lenient(index) });
/** One entry of each top-level list. Every field has a fallback. */
const ITEMS = {
  textures: section({
    source: lenient(index),
    sampler: lenient(index),
    extensions: section({
      EXT_texture_webp: imageSource,
      EXT_texture_avif: imageSource,
      KHR_texture_basisu: imageSource,
    }),
  }),
  samplers: section({ magFilter: lenient(index), wrapS: lenient(index, 0), wrapT: lenient(index, 0) }),
  images: section({ name, uri: lenient(v.string()), bufferView: lenient(index) }),
};

export type TextureListName = keyof typeof ITEMS;

const WRAP_MODES: Readonly<Record<number, Texture['wrapU']>> = {
  33071: 'clamp-to-edge',
  33648: 'mirror-repeat',
};
const NEAREST = 9728;

/** Reads textures, and each image once. A texture that cannot be read is left out with a warning. */
export class Textures {
  private readonly images = new Map<number, Promise<Image | undefined>>();

  constructor(
    private readonly json: GltfJson,
    private readonly views: BufferViews,
    private readonly readSideFile: ReadSideFile,
  ) {}

  /** @param stated References as the file has them. The first decides the UV set. */
  async ofMaterial(materialName: string, stated: readonly unknown[]): Promise<MaterialTextures> {
    const references = stated.map(parseReference);
    const uvSets = references.map(
      (reference) => reference?.extensions.KHR_texture_transform?.texCoord ?? reference?.texCoord,
    );
    const uvSet = uvSets.find((set) => set !== undefined) ?? 0;
    const textures = await Promise.all(
      references.map((reference, i) => {
        if (!reference || uvSets[i] === uvSet) return reference && this.get(reference);
        this.json.job.warn(
          `A texture of material ${quote(materialName)} needs a second UV set, and was left out.`,
        );
      }),
    );
    return { references, textures, uvSet };
  }

  private async get(reference: TextureReference): Promise<Texture | undefined> {
    const { json } = this;
    const texture = this.item('textures', reference.index);
    const { EXT_texture_webp, EXT_texture_avif, KHR_texture_basisu } = texture?.extensions ?? {};
    const source =
      texture?.source ?? EXT_texture_webp?.source ?? EXT_texture_avif?.source ?? KHR_texture_basisu?.source;
    if (!json.has('images', source)) {
      json.job.warn(`textures[${reference.index}] has no image, and was left out.`);
      return undefined;
    }
    if (!this.images.has(source)) this.images.set(source, this.image(source));
    const image = await this.images.get(source);
    const sampler = this.item('samplers', texture?.sampler);
    const transform = reference.extensions.KHR_texture_transform;
    return (
      image && {
        ...image,
        wrapU: WRAP_MODES[sampler?.wrapS ?? 0] ?? 'repeat',
        wrapV: WRAP_MODES[sampler?.wrapT ?? 0] ?? 'repeat',
        filter: sampler?.magFilter === NEAREST ? 'nearest' : 'linear',
        transform: transform && uvMatrix(transform.offset, transform.rotation, transform.scale),
      }
    );
  }

  /** Undefined if the list has no such entry. */
  private item<List extends TextureListName>(
    list: List,
    at: number | undefined,
  ): v.InferOutput<(typeof ITEMS)[List]> | undefined {
    const { json } = this;
    return json.has(list, at) ? json.parse(ITEMS[list], json.list(list)[at], `${list}[${at}]`) : undefined;
  }

  private async image(index: number): Promise<Image | undefined> {
    const { job } = this.json;
    const { name, uri, bufferView } = this.item('images', index)!;
    const label = uri && !uri.startsWith('data:') ? uri : name;
    const leaveOut = (reason: string): undefined =>
      void job.warn(`The texture ${label ? quote(label) : `images[${index}]`} was left out: ${reason}`);
    let bytes: Uint8Array;
    try {
      if (bufferView !== undefined) bytes = this.views.bytes(bufferView);
      else if (uri) bytes = await this.readSideFile(uri);
      else return leaveOut('it has no data.');
    } catch (error) {
      return leaveOut(job.problemOf(keepFileError(error)));
    }
    const mimeType = imageType(bytes);
    if (!mimeType) return leaveOut(`it is not ${IMAGE_TYPES}. Convert it.`);
    job.spend('bytes of decoded data', bytes.length);
    // A copy, so that the rest of the file can be freed.
    return { bytes: bufferView === undefined ? bytes : bytes.slice(), mimeType };
  }
}

function uvMatrix([u, v]: number[], angle: number, [scaleU, scaleV]: number[]): number[] {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [cos * scaleU, -sin * scaleU, sin * scaleV, cos * scaleV, u, v];
}
