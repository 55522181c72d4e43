// A mask's four channels are independent. Firefox multiplies a PNG's colour by its alpha as it decodes, whatever it is
// asked, which erases the other three channels wherever alpha is 0. So a PNG with alpha is not left to the browser.
import { loadCode } from '../../common/load-code.js';
import type { Texture } from '../../index.js';
import { decodeImage, maxSideOf, type DecodedImage } from '../images.js';

/** Byte offsets in a PNG file, and the colour type of rgba. */
const PNG = { width: 16, height: 20, colorType: 25, rgba: 6 } as const;

/** `decodeImage`, for a colour mask. */
export async function decodeMask(mask: Texture, device: GPUDevice | undefined): Promise<DecodedImage> {
  const { bytes } = mask;
  const isRgbaPng =
    String.fromCharCode(...bytes.subarray(1, 4)) === 'PNG' && bytes[PNG.colorType] === PNG.rgba;
  if (!isRgbaPng) return decodeImage(mask, device);
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  // The browser also shrinks an image that is too large for the device.
  if (Math.max(header.getUint32(PNG.width), header.getUint32(PNG.height)) > maxSideOf(device))
    return decodeImage(mask, device);
  const { decode } = await loadCode('PNG masks', import('fast-png'));
  const { width, height, depth, data } = decode(bytes);
  const texels = depth === 16 ? Uint8Array.from(data, (value) => value >> 8) : (data as Uint8Array);
  return { width, height, format: 'rgba8unorm', levels: [texels] };
}
