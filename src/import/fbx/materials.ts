// In: a file's materials. Out: Materials, and the signals of the curves that animate them.
import {
  DEFAULT_MATERIAL,
  type Material,
  type MaterialCurve,
  type MaterialProperty,
} from '../../assets/material.js';
import { uniqueNames } from '../../common/unique-names.js';
import { quote } from '../load-job.js';
import type { FBXObjectMap } from './babylon.js';
import type { FbxDocument, FbxObject } from './document.js';
import type { Settings } from './settings.js';
import { AT_REST, combine, signalsOf, type PropertySignals, type Signal } from './signal.js';
import { Surface } from './surface.js';
import type { Take } from './takes.js';
import { imageName, imagePath, type Textures } from './textures.js';

/** A material, and the name of the UV set that its textures read. */
export interface MaterialWithUvSet {
  readonly material: Material;
  readonly uvSet?: string;
}

/** One component of a material's property, which some take changes. */
export interface AnimatedComponent {
  readonly name: string;
  readonly rest: number;
  readonly signalIn: (signals: PropertySignals) => Signal;
}

type AnimatableProperties = Partial<Record<MaterialProperty, (signals: PropertySignals) => Signal>>;

const COMPONENTS: Readonly<Record<MaterialProperty, readonly string[]>> = {
  baseColor: ['.r', '.g', '.b'],
  emissive: ['.r', '.g', '.b'],
  opacity: [''],
  uvOffset: ['.u', '.v'],
  uvScale: ['.u', '.v'],
};

/** Converts materials, each once. */
export class Materials {
  /** Of the materials that have been converted. */
  readonly animated: AnimatedComponent[] = [];
  private readonly converted = new Map<string, Promise<MaterialWithUvSet>>();
  private readonly names: Map<FbxObject, string>;
  private readonly graph: FBXObjectMap;

  constructor(
    private readonly document: FbxDocument,
    private readonly settings: Settings,
    private readonly textures: Textures,
    private readonly takes: readonly Take[],
  ) {
    const { objects, graph } = document;
    const materials = [...objects.values()].filter(({ kind }) => kind === 'Material');
    const names = uniqueNames(materials.map(({ name }) => name || 'material'));
    this.names = new Map(materials.map((material, index) => [material, names[index]]));
    // `extractMaterial` searches all connections for a material's shader, so it gets only those to shaders.
    const connections = graph.connections.filter(
      ({ parentId }) => objects.get(parentId)?.kind === 'Implementation',
    );
    this.graph = { ...graph, connections };
  }

  /** Version 6 links a colour texture to the mesh, and not to its material. */
  get(object: FbxObject | undefined, legacyTexture?: FbxObject): Promise<MaterialWithUvSet> {
    const key = `${object?.id} ${legacyTexture?.id}`;
    if (!this.converted.has(key)) this.converted.set(key, this.convert(object, legacyTexture));
    return this.converted.get(key)!;
  }

  private async convert(
    object: FbxObject | undefined,
    legacyTexture?: FbxObject,
  ): Promise<MaterialWithUvSet> {
    const { document, textures } = this;
    if (!object) {
      const baseColorTexture = await textures.get(legacyTexture);
      return { material: baseColorTexture ? { ...DEFAULT_MATERIAL, baseColorTexture } : DEFAULT_MATERIAL };
    }
    const name = this.names.get(object)!;
    const surface = new Surface(document, this.graph, object, this.settings.isFromBlender);
    const [color = legacyTexture, normal, emissive, opacity] = (
      ['color', 'normal', 'emissive', 'opacity'] as const
    ).map((slot) => document.objects.get(surface.textures[slot]?.id ?? NaN));
    const [baseColorTexture, normalTexture, emissiveTexture] = await Promise.all(
      [color, normal, emissive].map((texture) => textures.get(texture)),
    );
    if (opacity && (!color || imagePath(opacity) !== imagePath(color))) {
      document.job.warn(
        `The opacity map ${imageName(opacity)} of material ${quote(name)} was left out. Only the colour texture's alpha cuts it out.`,
      );
    }
    if (surface.unreadMaps.length > 0) {
      const maps = surface.unreadMaps.map(({ id }) => imageName(document.objects.get(id)!));
      document.job.warn(
        `The material ${quote(name)} has one roughness and one metalness throughout. Its maps of those were left out: ${[...new Set(maps)].join(', ')}.`,
      );
    }

    const properties = {
      baseColor: (signals: PropertySignals) => surface.baseColor(signals, baseColorTexture !== undefined),
      emissive: (signals: PropertySignals) => surface.emissive(signals, emissiveTexture !== undefined),
      opacity: (signals: PropertySignals) => surface.opacity(signals),
    };
    const curves = await this.findCurves(name, [object, color], {
      ...properties,
      ...(baseColorTexture && { uvOffset: (signals) => this.uvOffset(color!, signals) }),
    });
    const [alpha] = properties.opacity(AT_REST).at(0);
    const fades = curves.some(({ property }) => property === 'opacity');
    if (alpha === 0 && !fades)
      document.job.warn(`The material ${quote(name)} has an opacity of 0, so its meshes are invisible.`);
    const isBlended = alpha < 1 || fades;
    // A crowd's triangles are not sorted, so hair and lashes look better cut out than blended.
    const isCutOut = opacity !== undefined && baseColorTexture !== undefined;
    const material: Material = {
      ...DEFAULT_MATERIAL,
      name,
      baseColor: [...properties.baseColor(AT_REST).at(0), alpha],
      baseColorTexture,
      metallic: surface.metallic,
      roughness: surface.roughness,
      normalTexture,
      emissive: properties.emissive(AT_REST).at(0),
      emissiveTexture,
      alphaMode: isCutOut ? 'mask' : isBlended ? 'blend' : 'opaque',
      doubleSided: surface.isDoubleSided || isCutOut,
      ...(curves.length > 0 && { curves }),
    };
    return { material, uvSet: (surface.textures.color ?? surface.textures.normal)?.uvSetName };
  }

  /** How far a texture has slid from where it rests. */
  private uvOffset(texture: FbxObject, signals: PropertySignals): Signal {
    const rest = this.document.vector(texture, 'Translation', 0);
    return combine([signals(texture, 'Translation', rest)], ([u, v]) => [u - rest[0], rest[1] - v]);
  }

  /** A property gets a curve for each component if a take has keys for it. `owners` hold the file's properties. */
  private async findCurves(
    material: string,
    owners: readonly (FbxObject | undefined)[],
    properties: AnimatableProperties,
  ): Promise<MaterialCurve[]> {
    const { document } = this;
    const takes = this.takes.filter((take) => owners.some((owner) => owner && take.properties.has(owner)));
    const curves: MaterialCurve[] = [];
    for (const property of Object.keys(properties) as MaterialProperty[]) {
      const signalIn = properties[property]!;
      if (!takes.some((take) => signalIn(signalsOf(document, take)).isKeyed)) continue;
      const rest = signalIn(AT_REST).at(0);
      COMPONENTS[property].forEach((suffix, index, all) => {
        const name = `${material}.${property}${suffix}`;
        curves.push({
          curve: name,
          property,
          amount: all.map((_, other) => Number(other === index)),
          from: rest[index],
        });
        this.animated.push({
          name,
          rest: rest[index],
          signalIn: (signals) => combine([signalIn(signals)], (value) => [value[index]]),
        });
      });
      await document.job.pause();
    }
    return curves;
  }
}
