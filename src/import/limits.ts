/** The limits on one file. Each is checked before memory is allocated. See docs/loading.md. */
export const LIMITS = {
  /** The model and its side files together. */
  'bytes of file': 2 ** 30,
  /** Of JSON, or of one line of a BVH. JavaScript's own limit on strings is not much higher. */
  'bytes of text': 2 ** 28,
  'bytes of decoded data': 2 ** 31,
  'side files': 4096,
  nodes: 100_000,
  joints: 16_384,
  'skin joints': 1_000_000,
  meshes: 65_536,
  vertices: 10_000_000,
  triangles: 20_000_000,
  morphs: 4096,
  'morph targets': 262_144,
  /** Each mesh's vertices times its morph targets. */
  'morph offsets': 200_000_000,
  clips: 10_000,
  tracks: 2_000_000,
  keys: 50_000_000,
  /** Of a BVH. Times are 32-bit, and must still be distinct at the clip's end. */
  frames: 4_000_000,
  'seconds in a clip': 4 * 3600,
  'spring joints and collider references': 1_000_000,
} as const;

export type Limit = keyof typeof LIMITS;
