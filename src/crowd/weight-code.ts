// The entry to the code of morph overrides and curves, which is downloaded only for a crowd that has morphs or curves.
import type { ClipLibrary } from '../assets/clip-library.js';
import { CurveSet } from '../bake/curves/curve-set.js';
import type { CurveSlots } from '../bake/curves/curve-slots.js';
import { packMorphDeltas } from '../bake/rig/morph-deltas.js';
import { checkNumbers, invalidArgument } from '../common/check.js';
import type { Controller } from '../control/controller.js';
import type { Appearance } from './appearance.js';
import { CrowdCurves } from './crowd-curves.js';
import type { CrowdOptions } from './crowd-options.js';
import { MorphOverrides } from './morph-overrides.js';

export interface WeightCode {
  readonly curves?: CurveSet;
  readonly packMorphDeltas?: typeof packMorphDeltas;
  readonly createMorphOverrides?: () => MorphOverrides;
  readonly createCurves?: (controller: Controller, appearance: Appearance) => CrowdCurves;
}

/** @param slots With the curves that the crowd's modifiers name. */
export function describeWeights(options: CrowdOptions, clips: ClipLibrary, slots?: CurveSlots): WeightCode {
  const { skeleton, meshes } = options.character;
  const curves = CurveSet.of({ skeleton, meshes, clips, declared: declaredCurves(options.curves), slots });
  if (!curves && skeleton.morphs.length === 0) return {};
  return {
    curves,
    packMorphDeltas,
    createMorphOverrides: () => new MorphOverrides(skeleton, curves),
    createCurves: curves && ((controller, appearance) => new CrowdCurves(curves, controller, appearance)),
  };
}

function declaredCurves(option: CrowdOptions['curves'] = []): Map<string, number | undefined> {
  if (!Array.isArray(option) && (option === null || Object.getPrototypeOf(option) !== Object.prototype))
    throw invalidArgument('createCrowd', 'curves', 'a list of names, or an object of rest values', option);
  const declared = new Map<string, number | undefined>(
    Array.isArray(option) ? Array.from(option, (name) => [name, undefined]) : Object.entries(option),
  );
  for (const [name, rest] of declared) {
    if (typeof name !== 'string' || name === '')
      throw invalidArgument('createCrowd', 'each of curves', "a curve's name", name);
    if (rest !== undefined) checkNumbers('createCrowd', `curves.${name}`, [rest], 1);
  }
  return declared;
}
