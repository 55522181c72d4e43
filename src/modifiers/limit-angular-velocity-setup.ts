import wgsl from '../../shaders/modifiers/limit-angular-velocity.wgsl?raw';
import type { LimitAngularVelocityOptions } from './limit-angular-velocity.js';
import { checkEach } from './stack/check-values.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

export function setUp(
  { joints, exclude = [], speed = 2 * Math.PI }: LimitAngularVelocityOptions,
  rig: ModifierRig,
): ModifierSetup {
  const included = new Set(joints === undefined ? [-1] : rig.joints(joints));
  const excluded = new Set(exclude?.length === 0 ? [] : rig.joints(exclude, 'exclude'));
  const limited: number[] = [];
  rig.skeleton.parents.forEach((parent, joint) => {
    if (excluded.has(joint) || !(included.has(joint) || included.has(parent)))
      return void included.delete(joint);
    included.add(joint);
    limited.push(joint);
  });
  if (limited.length === 0) throw rig.error('`exclude` leaves no joint. Exclude fewer.');
  return {
    wgsl,
    writes: limited,
    turnsOnly: true,
    state: limited.length,
    inputs: { speed: rig.number('speed', speed, 0) },
    lists: { Limited: limited.map((joint) => ({ joint })) },
    checkInput: (name, values, operation) => checkEach(operation, name, values, 0),
  };
}
