// In: tracks on a material's `color`, `emissive` or `opacity`. Out: clips' curves, and materials that follow them.
import { PropertyBinding } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { cached } from '../../common/cached.js';
import { uniqueNames } from '../../common/unique-names.js';
import type { Material, MaterialCurve, Mesh } from '../../index.js';
import { originalOf } from '../original-materials.js';

/** One component of a track's values. */
export interface TrackCurve {
  readonly name: string;
  readonly rest: number;
  /** From the track's values to the curve's. */
  readonly factor: number;
}

export class ObjectCurves {
  /** Of the materials that are drawn, each unique. */
  private readonly names: ReadonlyMap<THREE.Material, string>;
  /** By material, and then by curve. */
  private readonly effects = new Map<THREE.Material, Map<string, MaterialCurve>>();

  constructor(
    private readonly root: THREE.Object3D,
    private readonly meshes: readonly Mesh[],
  ) {
    const materials = [...new Set(meshes.map(({ material }) => originalOf(material)!.material))];
    const names = uniqueNames(materials.map(({ name }) => name || 'material'));
    this.names = new Map(materials.map((material, index) => [material, names[index]]));
  }

  /** Has a material follow a track, and returns the track's curves. Empty for a track on anything else. */
  follow(track: THREE.KeyframeTrack): TrackCurve[] {
    const { nodeName, objectName, objectIndex, propertyName, propertyIndex } = PropertyBinding.parseTrackName(
      track.name,
    );
    if (objectName !== 'material' || propertyIndex !== undefined) return [];
    const own = (PropertyBinding.findNode(this.root, nodeName) as THREE.Mesh | null)?.material;
    const material = (Array.isArray(own) ? own[Number(objectIndex)] : own) as THREE.MeshStandardMaterial;
    const owner = this.names.get(material);
    if (owner === undefined || track.getValueSize() !== (propertyName === 'opacity' ? 1 : 3)) return [];

    const effects = cached(this.effects, material, () => new Map<string, MaterialCurve>());
    if (propertyName === 'opacity') {
      const [name, rest] = [`${owner}.opacity`, material.opacity];
      // three.js ignores the opacity of any other material.
      if (material.transparent)
        effects.set(name, { curve: name, from: rest, property: 'opacity', amount: [1] });
      return [{ name, rest, factor: 1 }];
    }
    if (propertyName !== 'color' && propertyName !== 'emissive') return [];
    const property = propertyName === 'color' ? 'baseColor' : 'emissive';
    const factor = property === 'emissive' ? (material.emissiveIntensity ?? 1) : 1;
    return (material[propertyName]?.toArray() ?? []).map((value, channel) => {
      const [name, rest] = [`${owner}.${property}.${'rgb'[channel]}`, value * factor];
      const amount = [0, 1, 2].map((each) => Number(each === channel));
      effects.set(name, { curve: name, from: rest, property, amount });
      return { name, rest, factor };
    });
  }

  /** The meshes, with materials that follow the tracks so far. */
  buildMeshes(): Mesh[] {
    const copies = new Map<Material, Material>();
    return this.meshes.map((mesh) => {
      const { material } = mesh;
      const curves = [...(this.effects.get(originalOf(material)!.material)?.values() ?? [])];
      if (curves.length === 0) return mesh;
      return { ...mesh, material: cached(copies, material, () => ({ ...material, curves })) };
    });
  }
}
