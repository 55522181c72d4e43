const SIGNATURES = [
  [/^.PNG/, 'image/png'],
  [/^\xff\xd8/, 'image/jpeg'],
  [/^RIFF....WEBP/s, 'image/webp'],
  [/^....ftypavi[fs]/s, 'image/avif'],
  [/^.KTX 20/, 'image/ktx2'],
  [/^GIF8/, 'image/gif'],
  [/^BM/, 'image/bmp'],
] as const;

/** For the message about an image that has no `imageType`. */
export const IMAGE_TYPES = 'PNG, JPEG, WebP, AVIF or KTX2';

/** The MIME type of an encoded image, by its first bytes. Undefined for a kind that the renderers cannot draw. */
export function imageType(bytes: Uint8Array): string | undefined {
  const opening = String.fromCharCode(...bytes.subarray(0, 12));
  return SIGNATURES.find(([signature]) => signature.test(opening))?.[1];
}
