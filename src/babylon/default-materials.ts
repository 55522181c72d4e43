// In: a character's materials. Out: Babylon.js materials, as its glTF loader would make them.
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import type { InternalTexture } from '@babylonjs/core/Materials/Textures/internalTexture.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { isKtx2 } from '../adapter-support/images.js';
import type * as phalanx from '../index.js';
import type { Ktx2Textures } from './ktx2-textures.js';

export const WRAPPING = {
  repeat: Texture.WRAP_ADDRESSMODE,
  'mirror-repeat': Texture.MIRROR_ADDRESSMODE,
  'clamp-to-edge': Texture.CLAMP_ADDRESSMODE,
};

export const SAMPLING = { nearest: Texture.NEAREST_LINEAR_MIPLINEAR, linear: Texture.TRILINEAR_SAMPLINGMODE };

const TRANSPARENCY = {
  opaque: PBRMaterial.PBRMATERIAL_OPAQUE,
  mask: PBRMaterial.PBRMATERIAL_ALPHATEST,
  blend: PBRMaterial.PBRMATERIAL_ALPHABLEND,
};

/** Babylon.js shares an image among the textures that give the same address. */
const addresses = new WeakMap<Uint8Array, string>();
let imageCount = 0;

/** All that `defaultMaterial` has made. */
export const defaultMaterials = new WeakSet<object>();

/** The material owns its textures, so dispose of them with it. */
export function defaultMaterial(source: phalanx.Material, scene: Scene, ktx2: Ktx2Textures): PBRMaterial {
  const material = new PBRMaterial(source.name, scene);
  defaultMaterials.add(material);
  const usesAlpha = source.alphaMode !== 'opaque';
  const albedoTexture = texture(source.baseColorTexture, scene, ktx2, true);
  if (albedoTexture) albedoTexture.hasAlpha = usesAlpha;
  const bumpTexture = texture(source.normalTexture, scene, ktx2, false);
  if (bumpTexture) bumpTexture.level = source.normalScale;
  const settings: Partial<PBRMaterial> = {
    albedoColor: Color3.FromArray(source.baseColor),
    albedoTexture,
    alpha: usesAlpha ? source.baseColor[3] : 1,
    alphaCutOff: source.alphaCutoff,
    transparencyMode: TRANSPARENCY[source.alphaMode],
    useAlphaFromAlbedoTexture: source.alphaMode === 'blend',
    metallic: source.metallic,
    roughness: source.roughness,
    metallicTexture: texture(source.metallicRoughnessTexture, scene, ktx2, false),
    useMetallnessFromMetallicTextureBlue: true,
    useRoughnessFromMetallicTextureGreen: true,
    useRoughnessFromMetallicTextureAlpha: false,
    bumpTexture,
    invertNormalMapX: !scene.useRightHandedSystem,
    invertNormalMapY: scene.useRightHandedSystem,
    emissiveColor: Color3.FromArray(source.emissive),
    emissiveTexture: texture(source.emissiveTexture, scene, ktx2, true),
    backFaceCulling: !source.doubleSided,
    twoSidedLighting: source.doubleSided,
    enableSpecularAntiAliasing: true,
    unlit: source.unlit,
  };
  return Object.assign(material, settings);
}

function texture(
  source: phalanx.Texture | undefined,
  scene: Scene,
  ktx2: Ktx2Textures,
  isColor: boolean,
): Texture | null {
  if (!source) return null;
  const { wrapU = 'repeat', wrapV = 'repeat', filter = 'linear', transform = [1, 0, 0, 1, 0, 0] } = source;
  const made = isKtx2(source)
    ? wrappedTexture(ktx2.get(source, isColor, SAMPLING[filter]), scene)
    : loadedTexture(source, scene, isColor, SAMPLING[filter]);
  if (!made) return null;
  const [a, b, c, d, uOffset, vOffset] = transform;
  const angle = Math.atan2(b, a);
  const settings: Partial<Texture> = {
    wrapU: WRAPPING[wrapU],
    wrapV: WRAPPING[wrapV],
    uOffset,
    vOffset,
    uScale: Math.hypot(a, b),
    vScale: d * Math.cos(angle) - c * Math.sin(angle),
    wAng: angle,
    uRotationCenter: 0,
    vRotationCenter: 0,
  };
  return Object.assign(made, settings);
}

function loadedTexture(
  { bytes, mimeType }: phalanx.Texture,
  scene: Scene,
  isColor: boolean,
  samplingMode: number,
): Texture {
  if (!addresses.has(bytes)) addresses.set(bytes, `data:phalanx#image${imageCount++}`);
  return new Texture(addresses.get(bytes) as string, scene, {
    buffer: bytes,
    mimeType,
    invertY: false,
    gammaSpace: isColor,
    useSRGBBuffer: isColor,
    samplingMode,
  });
}

/** A colour's format is sRGB, so the shader gets linear values from either kind. */
function wrappedTexture(internalTexture: InternalTexture | undefined, scene: Scene): Texture | undefined {
  return internalTexture && new Texture(null, scene, { internalTexture, invertY: false, gammaSpace: false });
}
