import wgsl from '../../../shaders/modifiers/vrm/vrm-constraints.wgsl?raw';
import type { VrmConstraint } from '../../assets/vrm.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';

const KINDS = ['rotation', 'roll', 'aim'];

/** A VRM file's node constraints, which the importer has checked and put in order. */
export const vrmConstraints = /* @__PURE__ */ defineModifier<
  ModifierOptions & { constraints: readonly VrmConstraint[] }
>({
  kind: 'vrmConstraints',
  options: ['constraints'],
  setup({ constraints }, rig) {
    const list = constraints.map((constraint) => ({
      joint: rig.joint(constraint.joint),
      source: rig.joint(constraint.source),
      kind: KINDS.indexOf(constraint.type),
      weight: constraint.weight,
      axis: constraint.type === 'rotation' ? undefined : constraint.axis,
    }));
    return { wgsl, writes: list.map(({ joint }) => joint), rotationOnly: true, lists: { Constraint: list } };
  },
});
