import type { Texture } from '../assets/material.js';
import { checkOptions, invalidArgument } from '../common/check.js';
import { LoadJob } from './load-job.js';
import { checkLoadOptions, type FileData, type LoadOptions } from './load-options.js';
import { READABLE_IMAGES, readImage } from './read-image.js';
import { isFileData, readFileData } from './source/file-data.js';
import { fileName, locate } from './source/locate.js';
import { readUrl } from './source/read-url.js';

const OPERATION = 'loadTexture';

/**
 * Loads an image for a material, a colour mask or a texture variant. It stays encoded until a renderer draws it.
 *
 * @param source A URL, a path in Node, or a file's contents.
 * @example const mask = await loadTexture('cloth-mask.png');
 */
export async function loadTexture(
  source: string | URL | FileData,
  options: Pick<LoadOptions, 'signal' | 'fetch'> = {},
): Promise<Texture> {
  checkOptions(OPERATION, options, ['signal', 'fetch']);
  checkLoadOptions(options, OPERATION);
  const isLocation = (typeof source === 'string' && source !== '') || source instanceof URL;
  if (!isLocation && !isFileData(source))
    throw invalidArgument(OPERATION, 'the source', 'a URL, a path, bytes or a Blob', source);
  options.signal?.throwIfAborted();
  const url = isLocation ? locate(source, OPERATION) : undefined;
  const name = url ? fileName(url) : (source as File).name;
  const job = new LoadJob(name || 'image', options.signal, undefined, OPERATION);
  const bytes = url
    ? (await readUrl(job, url, { label: 'the file', fetch: options.fetch })).bytes
    : (await readFileData(job, source as FileData, 'the file')).slice();
  const image = await readImage(job, bytes);
  if (image) return image;
  throw job.error('invalid-file', `this is not a ${READABLE_IMAGES} image. Check the URL, or convert it.`);
}
