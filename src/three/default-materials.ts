// In: a character's materials. Out: three.js materials, as GLTFLoader would make them.
import * as THREE from 'three/webgpu';
import { decodeImage } from '../adapter-support/images.js';
import type { Material, Texture } from '../index.js';

export const WRAPPING = {
  repeat: THREE.RepeatWrapping,
  'mirror-repeat': THREE.MirroredRepeatWrapping,
  'clamp-to-edge': THREE.ClampToEdgeWrapping,
};

/** Makes materials for one crowd object, and frees them with it. */
export class DefaultMaterials {
  private readonly images = new Map<Uint8Array, Promise<ImageBitmap | undefined>>();
  private readonly textures = new Map<string, THREE.Texture>();
  private readonly materials: THREE.Material[] = [];
  private readonly bitmaps: ImageBitmap[] = [];

  async create(source: Material, vertexColors: boolean): Promise<THREE.Material> {
    const [r, g, b, opacity] = source.baseColor;
    const common = {
      name: source.name,
      color: new THREE.Color(r, g, b),
      map: await this.texture(source.baseColorTexture, THREE.SRGBColorSpace),
      opacity,
      vertexColors,
      transparent: source.alphaMode === 'blend',
      depthWrite: source.alphaMode !== 'blend',
      alphaTest: source.alphaMode === 'mask' ? source.alphaCutoff : 0,
      side: source.doubleSided ? THREE.DoubleSide : THREE.FrontSide,
    };
    const metallicRoughness = await this.texture(source.metallicRoughnessTexture, THREE.NoColorSpace);
    const material = source.unlit
      ? new THREE.MeshBasicNodeMaterial(common)
      : new THREE.MeshStandardNodeMaterial({
          ...common,
          metalness: source.metallic,
          roughness: source.roughness,
          metalnessMap: metallicRoughness,
          roughnessMap: metallicRoughness,
          normalMap: await this.texture(source.normalTexture, THREE.NoColorSpace),
          // Tangents come from the uvs, whose v runs down the image.
          normalScale: new THREE.Vector2(source.normalScale, -source.normalScale),
          emissive: new THREE.Color().fromArray(source.emissive),
          emissiveMap: await this.texture(source.emissiveTexture, THREE.SRGBColorSpace),
        });
    // An unlit material has no emission of its own, but shows what curves add, through this map.
    if (
      source.unlit &&
      source.emissiveTexture &&
      source.curves?.some(({ property }) => property === 'emissive')
    )
      Object.assign(material, {
        emissiveMap: await this.texture(source.emissiveTexture, THREE.SRGBColorSpace),
      });
    this.materials.push(material);
    return material;
  }

  dispose(): void {
    for (const part of [...this.materials.splice(0), ...this.textures.values()]) part.dispose();
    for (const bitmap of this.bitmaps.splice(0)) bitmap.close();
  }

  private async texture(source: Texture | undefined, colorSpace: string): Promise<THREE.Texture | null> {
    const image = source && (await this.decode(source));
    if (!source || !image) return null;
    const { wrapU = 'repeat', wrapV = 'repeat', filter = 'linear', transform = [1, 0, 0, 1, 0, 0] } = source;
    const key = [this.bitmaps.indexOf(image), colorSpace, wrapU, wrapV, filter, transform].join();
    if (!this.textures.has(key)) {
      const magnify = filter === 'linear' ? THREE.LinearFilter : THREE.NearestFilter;
      const texture = new THREE.Texture(image, undefined, WRAPPING[wrapU], WRAPPING[wrapV], magnify);
      const [a, b, c, d, e, f] = transform;
      texture.matrix.set(a, c, e, b, d, f, 0, 0, 1);
      Object.assign(texture, { colorSpace, flipY: false, matrixAutoUpdate: false, needsUpdate: true });
      this.textures.set(key, texture);
    }
    return this.textures.get(key) as THREE.Texture;
  }

  private decode(source: Texture): Promise<ImageBitmap | undefined> {
    const { bytes, mimeType } = source;
    const decode = async (): Promise<ImageBitmap | undefined> => {
      try {
        const bitmap = await decodeImage(source, Infinity);
        this.bitmaps.push(bitmap);
        return bitmap;
      } catch {
        console.warn(
          `createCrowdObject: left out a texture of type ${mimeType} that cannot be decoded here. ` +
            'For KTX2, load the model with GLTFLoader and use characterFromObject.',
        );
        return undefined;
      }
    };
    if (!this.images.has(bytes)) this.images.set(bytes, decode());
    return this.images.get(bytes) as Promise<ImageBitmap | undefined>;
  }
}
