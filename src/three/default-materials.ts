// In: a character's materials. Out: three.js materials, as GLTFLoader would make them.
import * as THREE from 'three/webgpu';
import { DeviceTexture } from '../adapter-support/device-texture.js';
import type { ImageLevels } from '../adapter-support/image-levels.js';
import { closeImage, decodeImage, whyUndecodable, type DecodedImage } from '../adapter-support/images.js';
import { cached } from '../common/cached.js';
import type { CrowdDrawing, Material, Texture } from '../index.js';

export const WRAPPING = {
  repeat: THREE.RepeatWrapping,
  'mirror-repeat': THREE.MirroredRepeatWrapping,
  'clamp-to-edge': THREE.ClampToEdgeWrapping,
};

/** Makes materials for one crowd object, and frees them with it. */
export class DefaultMaterials {
  private readonly images = new Map<Uint8Array, Promise<DecodedImage | undefined>>();
  private readonly textures = new Map<string, THREE.Texture>();
  private readonly materials: THREE.Material[] = [];
  private readonly decoded: DecodedImage[] = [];
  private readonly uploaded = new Map<string, DeviceTexture>();

  constructor(private readonly drawing: CrowdDrawing) {}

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
    for (const image of this.decoded.splice(0)) closeImage(image);
    for (const texture of this.uploaded.values()) texture.destroy();
  }

  private async texture(source: Texture | undefined, colorSpace: string): Promise<THREE.Texture | null> {
    const image = source && (await this.decode(source));
    if (!source || !image) return null;
    const { wrapU = 'repeat', wrapV = 'repeat', filter = 'linear', transform = [1, 0, 0, 1, 0, 0] } = source;
    const key = [this.decoded.indexOf(image), colorSpace, wrapU, wrapV, filter, transform].join();
    if (!this.textures.has(key)) {
      const magFilter = filter === 'linear' ? THREE.LinearFilter : THREE.NearestFilter;
      const texture = 'levels' in image ? this.external(image, colorSpace) : new THREE.Texture(image);
      Object.assign(texture, { wrapS: WRAPPING[wrapU], wrapT: WRAPPING[wrapV], magFilter });
      const [a, b, c, d, e, f] = transform;
      texture.matrix.set(a, c, e, b, d, f, 0, 0, 1);
      Object.assign(texture, { colorSpace, flipY: false, matrixAutoUpdate: false, needsUpdate: true });
      this.textures.set(key, texture);
    }
    return this.textures.get(key) as THREE.Texture;
  }

  /** A KTX2 image is uploaded by us, as masks and variants are. */
  private external(image: ImageLevels, colorSpace: string): THREE.Texture {
    const key = [this.decoded.indexOf(image), colorSpace].join();
    const texture = cached(
      this.uploaded,
      key,
      () => new DeviceTexture(image, colorSpace === THREE.SRGBColorSpace),
    );
    const made = Object.assign(new THREE.ExternalTexture(), { generateMipmaps: false });
    // Each renderer reads this once. So the renderer that follows a device loss gets a texture on the new device.
    return Object.defineProperty(made, 'sourceTexture', {
      get: () => (this.drawing.device ? texture.on(this.drawing.device) : null),
    });
  }

  private decode(source: Texture): Promise<DecodedImage | undefined> {
    return cached(this.images, source.bytes, async () => {
      try {
        const image = await decodeImage(source, this.drawing.device);
        this.decoded.push(image);
        return image;
      } catch (error) {
        console.warn(`createCrowdObject: a texture ${whyUndecodable(source, error)}`);
        return undefined;
      }
    });
  }
}
