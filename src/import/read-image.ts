import type { Texture } from '../assets/material.js';
import { imageType } from './image-type.js';
import type { LoadJob } from './load-job.js';

export type EncodedImage = Pick<Texture, 'bytes' | 'mimeType'>;

/** For the message about an image that `readImage` does not know. */
export const READABLE_IMAGES = 'PNG, JPEG, WebP, AVIF, KTX2 or TGA';

/** An image file in a form that the renderers can decode. Undefined if it is of an unknown kind, or a damaged TGA. */
export async function readImage(job: LoadJob, bytes: Uint8Array): Promise<EncodedImage | undefined> {
  const mimeType = imageType(bytes);
  if (mimeType) return { bytes, mimeType };
  const { tgaToBmp } = await job.import('TGA', import('./tga.js'));
  const bmp = await tgaToBmp(job, bytes);
  return bmp && { bytes: bmp, mimeType: 'image/bmp' };
}
