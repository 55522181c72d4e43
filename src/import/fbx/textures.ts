// In: a texture object. Out: its image, embedded or from a side file and still encoded, and how to sample it.
import type { Texture } from '../../assets/material.js';
import { PhalanxError } from '../../common/errors.js';
import { quote } from '../load-job.js';
import { READABLE_IMAGES, readImage, type EncodedImage } from '../read-image.js';
import { lastSegment } from '../source/locate.js';
import type { ReadSideFile } from '../source/side-files.js';
import type { FbxDocument, FbxObject } from './document.js';
import { child, decodeString, IMAGE_RECORD, numberAt, textAt } from './records.js';

/** Images that are not worth fetching, since `readImage` does not know them. */
const UNREADABLE_NAME = /\.(tiff?|psd|dds|exr|hdr|iff)$/i;
const ABSOLUTE_PATH = /^(\/|[a-z][a-z\d+.-]*:)/i;
const CLAMP = 1;
/** A multiple of 4, and no more than `decodeString` takes. */
const BASE64_PER_RANGE = 4096;

/** The path of a texture's or a video's image, with forward slashes. It is relative if the file has such a one. */
export function imagePath({ record, name }: FbxObject): string {
  const paths = ['RelativeFilename', 'FileName', 'Filename'].map((field) => textAt(child(record, field)));
  return (paths.find((path) => path !== '') ?? name).replaceAll('\\', '/');
}

/** For messages: without its folders, and in quotes. */
export const imageName = (texture: FbxObject): string => quote(lastSegment(imagePath(texture)));

/** Reads textures, and each image once. A texture that cannot be read is left out with a warning. */
export class Textures {
  private readonly images = new Map<FbxObject | string, Promise<EncodedImage | undefined>>();
  /** The videos that hold an image, by its path. Where several name one image, only one holds it. */
  private readonly embedded = new Map<string, FbxObject>();

  constructor(
    private readonly document: FbxDocument,
    private readonly readSideFile: ReadSideFile,
  ) {
    for (const object of document.objects.values())
      if (holdsImage(object)) this.embedded.set(imagePath(object), object);
  }

  async get(texture: FbxObject | undefined): Promise<Texture | undefined> {
    if (!texture) return undefined;
    const { document, images } = this;
    const [video] = document.children(texture, 'Video');
    const path = imagePath(texture);
    const holder = video && holdsImage(video) ? video : this.embedded.get(video ? imagePath(video) : path);
    if (!images.has(holder ?? path)) images.set(holder ?? path, this.image(path, holder));
    const image = await images.get(holder ?? path);
    const [wrapU, wrapV] = ['WrapModeU', 'WrapModeV'].map((mode) =>
      document.number(texture, mode, 0) === CLAMP ? ('clamp-to-edge' as const) : ('repeat' as const),
    );
    return image && { ...image, wrapU, wrapV, filter: 'linear', transform: this.transform(texture) };
  }

  /** For UVs whose v has been flipped. Undefined for the identity. */
  private transform(texture: FbxObject): number[] | undefined {
    const { document } = this;
    const [u, v] = document.vector(texture, 'Translation', 0);
    const angle = (document.vector(texture, 'Rotation', 0)[2] * Math.PI) / 180;
    // Version 6 has the scale as a record of its own.
    const [scaleU, scaleV] = document
      .vector(texture, 'Scaling', 1)
      .map((scale, axis) =>
        scale !== 1 ? scale : numberAt(child(texture.record, 'ModelUVScaling'), axis) || 1,
      );
    if (u === 0 && v === 0 && angle === 0 && scaleU === 1 && scaleV === 1) return undefined;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return [cos * scaleU, -sin * scaleU, sin * scaleV, cos * scaleV, u - sin * scaleV, 1 - v - cos * scaleV];
  }

  private async image(path: string, holder: FbxObject | undefined): Promise<EncodedImage | undefined> {
    const { job } = this.document;
    const name = lastSegment(path);
    const isUnreadable = UNREADABLE_NAME.test(path);
    // A PNG of the same name stands in for an image that was converted after the export.
    const pngPath = path.replace(isUnreadable ? UNREADABLE_NAME : /\.tga$/i, '.png');
    const uris = new Set([...(isUnreadable ? [] : placesToLook(path)), ...placesToLook(pngPath)]);
    const sources = [
      ...(holder ? [() => this.embeddedBytes(holder)] : []),
      ...[...uris].map((uri) => () => this.readSideFile(uri)),
    ];
    const convert = `it is not ${READABLE_IMAGES}. Convert it, and put it beside the model as ${quote(lastSegment(pngPath))}.`;
    const problems = isUnreadable ? [convert] : [];
    for (const read of sources) {
      try {
        const image = await readImage(job, await read());
        if (image) return image;
        problems.unshift(convert);
      } catch (error) {
        if (!(error instanceof PhalanxError) || error.code !== 'load-failed') throw error;
        problems.push(`it is neither embedded nor beside the model, and ${job.problemOf(error)}`);
      }
    }
    job.warn(`The texture ${quote(name)} was left out: ${problems[0] ?? 'it names no image.'}`);
    return undefined;
  }

  private async embeddedBytes({ record }: FbxObject): Promise<Uint8Array> {
    const { job, isAscii } = this.document;
    const pieces = child(record, IMAGE_RECORD)!.properties.flatMap(({ value }) =>
      value instanceof Uint8Array ? [value] : [],
    );
    const byteLength = pieces.reduce((sum, piece) => sum + piece.length, 0);
    job.spend('bytes of decoded data', byteLength);
    // A copy, so that the rest of the file can be freed.
    if (!isAscii) return new Uint8Array(pieces[0]);
    const bytes = new Uint8Array(byteLength);
    let length = 0;
    for (const piece of pieces) {
      await job.inRanges(piece.length, BASE64_PER_RANGE, (start, end) => {
        const text = fromBase64(decodeString(piece, start, end));
        for (let at = 0; at < text.length; at++) bytes[length++] = text.charCodeAt(at);
      });
    }
    return bytes.slice(0, length);
  }
}

function holdsImage({ kind, record }: FbxObject): boolean {
  const content = kind === 'Video' ? child(record, IMAGE_RECORD)?.properties[0]?.value : undefined;
  return content instanceof Uint8Array && content.length > 0;
}

/** URIs, the likeliest first. An absolute path is one on the author's machine, and is never followed. */
function placesToLook(path: string): string[] {
  const name = lastSegment(path);
  const paths = name === '' ? [] : [ABSOLUTE_PATH.test(path) ? name : path, name, `textures/${name}`];
  return paths.map((place) => place.split('/').map(encodeSegment).join('/'));
}

/** Escapes only what a URL would misread, so that messages show the name as it is. */
function encodeSegment(segment: string): string {
  return segment.replace(/[%#?:]|^\s/g, encodeURIComponent);
}

/** Empty for text that is not base64. A damaged image is no reason to refuse the character. */
function fromBase64(text: string): string {
  try {
    return atob(text);
  } catch {
    return '';
  }
}
