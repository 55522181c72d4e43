// In: a KHR_animation_pointer pointer to anything but a node's transform or weights.
// Out: the names and rest values of its curves, and what they do to a material.
import type { MaterialCurve } from '../../assets/material.js';
import { uniqueNames } from '../../common/unique-names.js';
import { field, type GltfJson } from './gltf-json.js';
import { mainTexture, uvScaleCurves } from './material-curves.js';

export interface PointerCurve {
  readonly name: string;
  /** Undefined if the file does not state the value. */
  readonly rest: number | undefined;
  readonly effects: readonly MaterialCurve[];
}

export interface PointerTarget {
  /** One for each component. */
  readonly curves: readonly PointerCurve[];
  /** The index of the material that it is a property of. */
  readonly material?: number;
  /** Emission is a factor times a strength. Both pointers have the same three curves, which hold the product. */
  readonly emission?: 'factor' | 'strength';
}

const MATERIAL_POINTER = /^\/materials\/(\d+)\/(.+)$/;
const BASE_COLOR = /^(pbrMetallicRoughness\/baseColor|extensions\/\w+Glossiness\/diffuse)Factor$/;
const EMISSIVE_STRENGTH = 'extensions/KHR_materials_emissive_strength/emissiveStrength';
const UV_TRANSFORM = /(\w+Texture)\/extensions\/KHR_texture_transform\/(offset|scale)$/;
const TEXTURE_PARENTS = ['', 'pbrMetallicRoughness/', 'extensions/KHR_materials_pbrSpecularGlossiness/'];
/** Segments that say where a value is kept, and not what it is. */
const CONTAINERS = /^(extensions|extras|pbrMetallicRoughness|[A-Z]+_\w+)$/;

const unit = (length: number, axis: number): number[] => Array.from({ length }, (_, i) => Number(i === axis));

export class PointerTargets {
  /** By the pointer of a list, such as /nodes: its entries' names, made unique. */
  private readonly names = new Map<string, string[]>();

  constructor(private readonly json: GltfJson) {}

  /**
   * Undefined if the pointer leads nowhere.
   *
   * @param width The numbers in each of its keys.
   */
  find(pointer: string, width: number): PointerTarget | undefined {
    const [, index, path] = MATERIAL_POINTER.exec(pointer) ?? [];
    const material = path === undefined ? undefined : Number(index);
    const owner = this.owner(pointer);
    if (!owner) return undefined;
    const applied = material === undefined ? undefined : this.materialProperty(material, owner.name, path);
    return { material, ...(applied ?? { curves: plainCurves(owner, width) }) };
  }

  /** For a pointer to the transform of a material's other texture: how the same of its main texture may be written. */
  mainTexturePointers(pointer: string): string[] {
    const [, index] = MATERIAL_POINTER.exec(pointer) ?? [];
    const [tail, key] = UV_TRANSFORM.exec(pointer) ?? [];
    if (!tail || !this.json.has('materials', Number(index))) return [];
    const main = mainTexture(this.json, Number(index)).key;
    if (!main || main === key) return [];
    return TEXTURE_PARENTS.map((parent) => `/materials/${index}/${parent}${tail.replace(key, main)}`);
  }

  /** The properties that the default materials apply. */
  private materialProperty(index: number, owner: string, path: string): PointerTarget | undefined {
    const source = this.json.get('materials', index);
    const curve = (
      suffix: string,
      rest: number,
      property: MaterialCurve['property'],
      amount: number[],
    ): PointerCurve => {
      const name = `${owner}.${suffix}`;
      return { name, rest, effects: [{ curve: name, from: rest, property, amount }] };
    };
    const color = (property: 'baseColor' | 'emissive', rest: readonly number[]): PointerCurve[] =>
      [...'rgb'].map((channel, i) => curve(`${property}.${channel}`, rest[i], property, unit(3, i)));

    if (BASE_COLOR.test(path)) {
      const { KHR_materials_pbrSpecularGlossiness: glossy } = source.extensions;
      const rest = glossy?.diffuseFactor ?? source.pbrMetallicRoughness.baseColorFactor;
      return { curves: [...color('baseColor', rest), curve('opacity', rest[3], 'opacity', [1])] };
    }
    if (path === 'emissiveFactor' || path === EMISSIVE_STRENGTH) {
      const { emissiveStrength } = source.extensions.KHR_materials_emissive_strength;
      const rest = source.emissiveFactor.map((value) => value * emissiveStrength);
      return {
        curves: color('emissive', rest),
        emission: path === EMISSIVE_STRENGTH ? 'strength' : 'factor',
      };
    }
    const [, key, part] = UV_TRANSFORM.exec(path) ?? [];
    const texture = mainTexture(this.json, index);
    if (key === undefined || key !== texture.key) return undefined;
    const curves = [...'uv'].map((axis, i): PointerCurve => {
      if (part === 'offset') return curve(`uvOffset.${axis}`, texture.offset[i], 'uvOffset', unit(2, i));
      const [name, rest] = [`${owner}.uvScale.${axis}`, texture.scale[i]];
      return { name, rest, effects: uvScaleCurves({ curve: name, from: rest }, texture, unit(2, i)) };
    });
    return { curves };
  }

  /** The entry of a list, such as a node or a light, that the pointer leads into, and the rest of the way. */
  private owner(pointer: string): Owner | undefined {
    const segments = pointer
      .split('/')
      .slice(1)
      .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
    const at = segments.findIndex((segment) => /^\d+$/.test(segment));
    const listPath = segments.slice(0, Math.max(at, 0));
    const list = listPath.reduce(field, this.json.root);
    const index = Number(segments[at]);
    const path = segments.slice(at + 1);
    if (!Array.isArray(list) || index >= list.length || path.length === 0) return undefined;
    const key = listPath.join('/');
    if (!this.names.has(key)) {
      const singular = listPath.at(-1)!.replace(/s$/, '');
      const wanted = list.map((entry, i) => {
        const name = field(entry, 'name');
        return typeof name === 'string' && name !== '' ? name : `${singular}_${i}`;
      });
      this.names.set(key, uniqueNames(wanted));
    }
    return { name: this.names.get(key)![index], path, value: path.reduce(field, list[index]) };
  }
}

interface Owner {
  readonly name: string;
  readonly path: readonly string[];
  /** As the file states it. */
  readonly value: unknown;
}

/** Curves such as `Torch.intensity`, which only the game or its own materials read. */
function plainCurves({ name, path, value }: Owner, width: number): PointerCurve[] {
  const words = path.filter((segment, i) => i === path.length - 1 || !CONTAINERS.test(segment));
  const stem = [name, ...words].join('.');
  const components = /colou?r/i.test(words.at(-1)!) ? 'rgba' : 'xyzw';
  // A node is visible unless it says otherwise.
  const stated = [value ?? (path.at(-1) === 'visible' ? true : undefined)].flat();
  return Array.from({ length: width }, (_, i) => ({
    name: width === 1 ? stem : `${stem}.${components[i] ?? i}`,
    rest: typeof stated[i] === 'boolean' || Number.isFinite(stated[i]) ? Number(stated[i]) : undefined,
    effects: [],
  }));
}
