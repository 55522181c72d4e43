// In: a material's properties, for any of the shaders that Babylon.js's interpreter knows. Out: the values and textures
// of a metallic-roughness material. Those that a take can animate are signals.
import { DEFAULT_MATERIAL } from '../../assets/material.js';
import { quote } from '../load-job.js';
import {
  extractMaterial,
  getPropertyEntries,
  isPbrShaderType,
  mapColor,
  mapScalar,
  type FBXMaterialData,
  type FBXObjectMap,
  type FBXTextureRef,
} from './babylon.js';
import type { FbxDocument, FbxObject } from './document.js';
import { combine, constant, type PropertySignals, type Signal } from './signal.js';

type Model = FBXMaterialData['model'];

/** Exporters link a normal map as a bump map where their program has one slot for both. */
const NORMAL_MAP_NAME = /norm|nrm|[_-]n\.\w+$/i;
const GREY = [0.8, 0.8, 0.8];

export class Surface {
  readonly textures: Readonly<Record<'color' | 'normal' | 'emissive' | 'opacity', FBXTextureRef | undefined>>;
  readonly metallic: number;
  readonly roughness: number;
  readonly isDoubleSided: boolean;
  /** Maps of roughness, glossiness and metalness. They are separate images, and a `Material` has one image for both. */
  readonly unreadMaps: readonly FBXTextureRef[];
  private readonly model: Model;
  /** Whether it has a physically based shader. Only Lambert's and Phong's properties are followed through takes. */
  private readonly isPbr: boolean;

  constructor(
    private readonly document: FbxDocument,
    graph: FBXObjectMap,
    readonly object: FbxObject,
    isFromBlender: boolean,
  ) {
    this.model = document.interpret(`the material ${quote(object.name)}`, () =>
      extractMaterial(object.record, object.id, graph, document.templates),
    ).model;
    const { pbr, fbx, features, shaderType } = this.model;
    this.isPbr = isPbrShaderType(shaderType);
    const bump = textureOf(fbx.bump);
    this.textures = {
      color: textureOf(pbr.baseColor, fbx.diffuseColor),
      normal:
        textureOf(pbr.normalMap, fbx.normalMap) ??
        (NORMAL_MAP_NAME.test(bump?.fileName ?? '') ? bump : undefined),
      emissive: textureOf(pbr.emissionColor, fbx.emissionColor),
      opacity: textureOf(pbr.opacity, fbx.transparencyColor, fbx.transparencyFactor),
    };
    // Blender writes its metalness as Phong's reflection.
    const metalness = this.isPbr ? pbr.metalness : isFromBlender ? fbx.reflectionFactor : undefined;
    this.metallic = textureOf(metalness) ? 0 : toUnit(mapScalar(metalness) ?? 0);
    this.roughness = toUnit(
      (textureOf(pbr.roughness) ? undefined : mapScalar(pbr.roughness)) ?? DEFAULT_MATERIAL.roughness,
    );
    this.unreadMaps = [pbr.roughness, pbr.glossiness, metalness].flatMap((map) => textureOf(map) ?? []);
    this.isDoubleSided = features.doubleSided?.enabled ?? false;
  }

  /** Linear rgb. In FBX a texture replaces the colour, where ours multiplies it. */
  baseColor(signals: PropertySignals, hasTexture: boolean): Signal {
    if (hasTexture) return constant([1, 1, 1]);
    const { baseColor, baseFactor } = this.model.pbr;
    const color = mapColor(baseColor) ?? GREY;
    // The colour behind a missing texture is often black.
    if (this.textures.color && color.every((value) => value === 0)) return constant(GREY);
    return this.scaledColor(signals, 'Diffuse', color, baseColor?.value ? (mapScalar(baseFactor) ?? 1) : 1);
  }

  emissive(signals: PropertySignals, hasTexture: boolean): Signal {
    const { emissionColor, emissionFactor } = this.model.pbr;
    if (this.textures.emissive && !hasTexture) return constant([0, 0, 0]);
    const color = hasTexture ? [1, 1, 1] : (mapColor(emissionColor) ?? [0, 0, 0]);
    return this.scaledColor(signals, 'Emissive', color, mapScalar(emissionFactor) ?? 1);
  }

  /**
   * Transparency is a colour times a factor. Maya varies the colour and 3ds Max the factor. Blender writes the base colour
   * there, so only its factor counts, and it adds an `Opacity`, as the others do for a material that is not opaque.
   */
  opacity(signals: PropertySignals): Signal {
    const { document, object } = this;
    if (this.textures.opacity) return constant([1]);
    if (this.isPbr) return constant([toUnit(mean(mapColor(this.model.pbr.opacity) ?? [1]))]);
    const [color, factor, stated] = [
      signals(object, 'TransparentColor', document.vector(object, 'TransparentColor', 1)),
      signals(object, 'TransparencyFactor', [document.number(object, 'TransparencyFactor', 0)]),
      signals(object, 'Opacity', [document.number(object, 'Opacity', 1)]),
    ];
    const isStated = getPropertyEntries(object.record).some(({ name }) => name === 'Opacity');
    if (stated.isKeyed || (isStated && !color.isKeyed && !factor.isKeyed))
      return combine([stated], ([value]) => [toUnit(value)]);
    const opacity = combine([color, factor], (rgb, [amount]) => [toUnit(1 - amount * mean(rgb))]);
    // Some exporters write a white colour and a factor of 1 for every material. No one exports an invisible character.
    return !opacity.isKeyed && opacity.at(0)[0] === 0 ? constant([1]) : opacity;
  }

  private scaledColor(signals: PropertySignals, prefix: string, color: number[], factor: number): Signal {
    const inputs = this.isPbr
      ? [constant(color), constant([factor])]
      : [signals(this.object, `${prefix}Color`, color), signals(this.object, `${prefix}Factor`, [factor])];
    return combine(inputs, (rgb, [amount]) =>
      rgb.map((value) => Math.min(Math.max(value * amount || 0, 0), 1e6)),
    );
  }
}

function textureOf(...maps: Model['pbr']['baseColor'][]): FBXTextureRef | undefined {
  return maps.find((map) => map?.texture && map.textureEnabled)?.texture;
}

function toUnit(value: number): number {
  return Math.min(Math.max(value || 0, 0), 1);
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
