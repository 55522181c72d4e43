/** Words in links.wgsl's `Link`. */
export const LINK = {
  carrier: 0,
  character: 1,
  joint: 2,
  scale: 3,
  restScale: 4,
  isHidden: 5,
  words: 6,
} as const;
