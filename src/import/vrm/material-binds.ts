// In: the material and texture binds of a VRM's expressions. Out: curves on the materials, named after the expressions.
import type { Material, MaterialCurve } from '../../assets/material.js';
import { srgbToLinear } from '../../common/srgb.js';
import type { GltfJson } from '../gltf/gltf-json.js';
import { attachCurves, mainTexture, uvScaleCurves } from '../gltf/material-curves.js';
import type { Materials } from '../gltf/materials.js';
import { quote } from '../load-job.js';
import type { BlendShapeGroup, Expression1 } from './schema.js';

/** A property's value while an expression is at full weight. */
export interface MaterialBind {
  readonly material: number;
  /** VRM 1.0's name for a colour, or 'uv'. */
  readonly type: string;
  /** Linear rgba, or for 'uv' the scale and then the offset. */
  readonly target: readonly number[];
}

/** By the expression's name. */
export type MaterialBinds = ReadonlyMap<string, readonly MaterialBind[]>;

export function materialBinds1({ materialColorBinds, textureTransformBinds }: Expression1): MaterialBind[] {
  return [
    ...materialColorBinds.map(({ material = Infinity, type, targetValue }) => ({
      material,
      type,
      target: targetValue,
    })),
    ...textureTransformBinds.map(({ material = Infinity, scale, offset }) => ({
      material,
      type: 'uv',
      target: [...scale, ...offset],
    })),
  ];
}

/** VRM 0.x names materials and Unity's shader properties. Its colours are sRGB, and its v runs upward. */
export function materialBinds0(json: GltfJson, { materialValues }: BlendShapeGroup): MaterialBind[] {
  return materialValues.flatMap(({ materialName, propertyName, targetValue: [x, y, z, w] }) => {
    const { length } = json.list('materials');
    json.job.spend('morph targets', length);
    const named = Array.from({ length }, (_, i) => i).filter(
      (i) => json.get('materials', i).name === materialName,
    );
    return (named.length > 0 ? named : [Infinity]).map((material) => {
      if (propertyName === '_Color')
        return { material, type: 'color', target: [...[x, y, z].map(srgbToLinear), w] };
      if (propertyName === '_EmissionColor') return { material, type: 'emissionColor', target: [x, y, z] };
      if (propertyName === '_MainTex_ST') return { material, type: 'uv', target: [x, y, z, 1 - w - y] };
      return { material, type: propertyName, target: [] };
    });
  });
}

export async function addMaterialBinds(
  json: GltfJson,
  materials: Materials,
  byExpression: MaterialBinds,
): Promise<void> {
  const all = [...byExpression].flatMap(([expression, binds]) => binds.map((bind) => ({ expression, bind })));
  for (const { expression, bind } of all) {
    json.job.spend('morph targets', 1);
    if (!json.has('materials', bind.material))
      json.job.warn(`The expression ${quote(expression)} uses a material that does not exist.`);
    await attachCurves(json, materials, bind.material, (material) =>
      toCurves(json, material, expression, bind),
    );
    await json.job.pause();
  }
}

function toCurves(json: GltfJson, material: Material, curve: string, bind: MaterialBind): MaterialCurve[] {
  const { type, target } = bind;
  const change = (from: readonly number[], at = 0): number[] =>
    from.map((value, i) => target[at + i] - value);
  if (type === 'color') {
    const [r, g, b, a] = change(material.baseColor);
    return [
      { curve, property: 'baseColor', amount: [r, g, b] },
      { curve, property: 'opacity', amount: [a] },
    ];
  }
  if (type === 'emissionColor') return [{ curve, property: 'emissive', amount: change(material.emissive) }];
  if (type === 'uv') {
    const texture = mainTexture(json, bind.material);
    return [
      { curve, property: 'uvOffset', amount: change(texture.offset, 2) },
      ...uvScaleCurves({ curve }, texture, change(texture.scale)),
    ];
  }
  json.job.warn(`Expressions change the material property ${quote(type)}, which the default materials lack.`);
  return [];
}
