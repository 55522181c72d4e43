/** An image as it was in the file, with how to sample it. */
export interface Texture {
  /** Encoded bytes. Textures that share an image share this array. */
  readonly bytes: Uint8Array;
  /** Such as 'image/png'. */
  readonly mimeType: string;
  /** Default 'repeat'. */
  readonly wrapU?: 'repeat' | 'mirror-repeat' | 'clamp-to-edge';
  readonly wrapV?: 'repeat' | 'mirror-repeat' | 'clamp-to-edge';
  /** Magnification. Default 'linear'. */
  readonly filter?: 'linear' | 'nearest';
  /** [a, b, c, d, e, f]: u' = a u + c v + e, v' = b u + d v + f. Default identity. */
  readonly transform?: readonly number[];
}

/** glTF's metallic-roughness material. Colours are linear. */
export interface Material {
  readonly name: string;
  /** rgba. */
  readonly baseColor: readonly number[];
  readonly baseColorTexture?: Texture;
  readonly metallic: number;
  readonly roughness: number;
  /** Roughness in green, metalness in blue. */
  readonly metallicRoughnessTexture?: Texture;
  /** Tangent space. */
  readonly normalTexture?: Texture;
  readonly normalScale: number;
  /** rgb. */
  readonly emissive: readonly number[];
  readonly emissiveTexture?: Texture;
  readonly alphaMode: 'opaque' | 'mask' | 'blend';
  readonly alphaCutoff: number;
  readonly doubleSided: boolean;
  readonly unlit: boolean;
}

export const DEFAULT_MATERIAL: Material = {
  name: '',
  baseColor: [1, 1, 1, 1],
  metallic: 0,
  roughness: 0.8,
  normalScale: 1,
  emissive: [0, 0, 0],
  alphaMode: 'opaque',
  alphaCutoff: 0.5,
  doubleSided: false,
  unlit: false,
};
