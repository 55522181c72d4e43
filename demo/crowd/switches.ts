import { toggle } from '../shared/controls.js';
import type { Army } from './army.js';
import type { Soldiers } from './ranks.js';

const MODIFIERS = {
  footPlacement: 'Foot IK',
  lookAt: 'Heads follow you',
  springBones: 'Cape springs',
  proportions: 'Varied builds',
};

/** Adds a switch for each per-character feature. Returns a function that sets new soldiers to match. */
export function addSwitches(
  { soldiers, props }: Army,
  everyone: () => Soldiers,
): (recruits: Soldiers) => void {
  const add = (label: string, apply: (chosen: Soldiers, isOn: boolean) => void) => {
    const input = toggle(label, (isOn) => apply(everyone(), isOn));
    return (recruits: Soldiers) => apply(recruits, input.checked);
  };
  let showsProps = true;
  const switches = [
    ...Object.entries(MODIFIERS).map(([name, label]) =>
      add(label, ({ ids }, isOn) => soldiers.modifier(name).setActive(ids, isOn)),
    ),
    add('Props in hand', ({ armed }, isOn) => {
      soldiers.parameter('armed').set(armed, isOn);
      if (!isOn || !showsProps) for (const { crowd } of props) crowd.setVisible(crowd.ids(), isOn);
      showsProps = isOn;
    }),
  ];
  toggle('Animation LOD', (animationLod) => soldiers.setLimits({ animationLod }));
  return (recruits) => switches.forEach((apply) => apply(recruits));
}
