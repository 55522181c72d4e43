import { toggle } from '../shared/controls.js';
import type { Army } from './army.js';

const MODIFIERS = {
  footPlacement: 'Foot IK',
  lookAt: 'Heads follow you',
  springBones: 'Cape springs',
  proportions: 'Varied builds',
};

/** Adds a switch for each per-character feature. Returns a function that sets new soldiers to match. */
export function addSwitches({ soldiers, props }: Army): (ids: Uint32Array) => void {
  const add = (label: string, apply: (ids: Uint32Array, isOn: boolean) => void) => {
    const input = toggle(label, (isOn) => apply(soldiers.ids(), isOn));
    return (ids: Uint32Array) => apply(ids, input.checked);
  };
  let showsProps = true;
  const switches = [
    ...Object.entries(MODIFIERS).map(([name, label]) =>
      add(label, (ids, isOn) => soldiers.modifier(name).setActive(ids, isOn)),
    ),
    add('Props in hand', (ids, isOn) => {
      soldiers.parameter('armed').set(ids, isOn);
      if (!isOn || !showsProps) for (const { crowd } of props) crowd.setVisible(crowd.ids(), isOn);
      showsProps = isOn;
    }),
  ];
  toggle('Animation LOD', (animationLod) => soldiers.setLimits({ animationLod }));
  return (ids) => switches.forEach((apply) => apply(ids));
}
