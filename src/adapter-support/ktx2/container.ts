// In: the bytes of a KTX2 file. Out: its levels, still encoded, if it is a kind that can be drawn.
import {
  KHR_DF_MODEL_ETC1S,
  KHR_DF_MODEL_UASTC,
  KHR_SUPERCOMPRESSION_BASISLZ,
  KHR_SUPERCOMPRESSION_NONE,
  KHR_SUPERCOMPRESSION_ZSTD,
  read,
  VK_FORMAT_R8G8B8A8_SRGB,
  VK_FORMAT_R8G8B8A8_UNORM,
  VK_FORMAT_UNDEFINED,
  type KTX2Container,
} from 'ktx-parse';
import { PhalanxError } from '../../common/errors.js';
import { mipCount } from '../image-levels.js';

export type Encoding = 'etc1s' | 'uastc' | 'rgba8';

export interface Level {
  /** 0 for the largest. */
  readonly index: number;
  readonly width: number;
  readonly height: number;
  readonly bytes: Uint8Array;
}

export interface Ktx2Image {
  readonly encoding: Encoding;
  readonly isZstandard: boolean;
  readonly hasAlpha: boolean;
  readonly levels: readonly Level[];
}

/** The channel ids of a data format descriptor's samples. */
const ETC1S_CHANNEL = { green: 4, alpha: 15 };
const UASTC_CHANNEL = { rgba: 3, greenInAlpha: 5 };

export function damaged(problem: string, cause?: unknown): PhalanxError {
  return new PhalanxError('invalid-file', `The KTX2 image is damaged: ${problem}. Export it again.`, {
    cause,
  });
}

function unsupported(problem: string): PhalanxError {
  return new PhalanxError(
    'unsupported',
    `The KTX2 image ${problem}. Encode one RGB or RGBA image as ETC1S or UASTC.`,
  );
}

export function readContainer(bytes: Uint8Array): Ktx2Image {
  const file = parse(bytes);
  const { pixelWidth, pixelHeight, supercompressionScheme: scheme } = file;
  if (pixelHeight === 0 || file.pixelDepth > 0 || file.layerCount > 1 || file.faceCount !== 1)
    throw unsupported('is a 1D, 3D, array or cube texture');
  if (pixelWidth === 0 || file.levels.length > mipCount(pixelWidth, pixelHeight))
    throw damaged(`it has ${file.levels.length} levels for ${pixelWidth} × ${pixelHeight} texels`);

  const encoding = encodingOf(file);
  const isZstandard = scheme === KHR_SUPERCOMPRESSION_ZSTD;
  const isKnownScheme =
    encoding === 'etc1s'
      ? scheme === KHR_SUPERCOMPRESSION_BASISLZ
      : isZstandard || scheme === KHR_SUPERCOMPRESSION_NONE;
  if (!isKnownScheme) throw unsupported(`has supercompression scheme ${scheme}`);

  const has = (channel: number): boolean =>
    file.dataFormatDescriptor[0].samples.some(({ channelType }) => (channelType & 15) === channel);
  if (encoding !== 'rgba8' && has(encoding === 'etc1s' ? ETC1S_CHANNEL.green : UASTC_CHANNEL.greenInAlpha))
    throw unsupported('stores its green channel as alpha');
  const swizzle = file.keyValue.KTXswizzle ?? 'rgba';
  const hasAlpha = has(encoding === 'uastc' ? UASTC_CHANNEL.rgba : ETC1S_CHANNEL.alpha);
  if (swizzle !== 'rgba' && (swizzle !== 'rgb1' || hasAlpha)) throw unsupported('has a KTXswizzle');

  const levels = file.levels.map(({ levelData }, index) => ({
    index,
    width: Math.max(pixelWidth >>> index, 1),
    height: Math.max(pixelHeight >>> index, 1),
    bytes: levelData,
  }));
  return { encoding, isZstandard, hasAlpha, levels };
}

function parse(bytes: Uint8Array): KTX2Container {
  try {
    // The parser checks offsets against the whole buffer.
    return read(bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes));
  } catch (cause) {
    throw damaged('it is cut short, or its header is wrong', cause);
  }
}

function encodingOf({ vkFormat, dataFormatDescriptor: [{ colorModel }] }: KTX2Container): Encoding {
  if (vkFormat === VK_FORMAT_R8G8B8A8_UNORM || vkFormat === VK_FORMAT_R8G8B8A8_SRGB) return 'rgba8';
  if (vkFormat !== VK_FORMAT_UNDEFINED) throw unsupported(`has Vulkan format ${vkFormat}`);
  if (colorModel === KHR_DF_MODEL_ETC1S) return 'etc1s';
  if (colorModel === KHR_DF_MODEL_UASTC) return 'uastc';
  throw unsupported(`has colour model ${colorModel}`);
}
