/**
 * Renames the drawing contract's WGSL so that it reads `formerPhalanxPalette`: `phalanxSkin` becomes
 * `formerPhalanxSkin`, and so on. Not every WGSL compiler lets a function take the buffer as a parameter.
 */
export function forPreviousPose(code: string): string {
  return code.replace(/\bphalanx(?!Morphs)/g, 'formerPhalanx').replace(/\bPhalanx/g, 'FormerPhalanx');
}
