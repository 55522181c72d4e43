import own from '../../../shaders/modifiers/stand-on-ground.wgsl?raw';
import type { Heightfield } from '../../assets/heightfield.js';
import { statureOf } from '../../assets/stature.js';
import type { ModifierSetup } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import { setUpGround } from './ground.js';
import type { StandOnGroundOptions } from './stand-on-ground.js';

export function setUp(options: StandOnGroundOptions, rig: ModifierRig): ModifierSetup {
  const ground = setUpGround(rig, options.ground);
  const { size } = statureOf(rig.skeleton);
  const findRange = (): number =>
    options.range ?? Math.min(farthestHeight(ground.heightfield as Heightfield) * size, 1e12);
  if (options.range !== undefined || !ground.heightfield)
    rig.number('range', options.range as number, 0, 1e12);
  let range = findRange();
  const { configure } = ground;
  return {
    wgsl: [own, ...ground.wgsl],
    writes: [],
    settings: { ground: ground.values, range },
    boundsMargin: () => range,
    buffers: ground.buffers,
    configure:
      configure &&
      ((changes, operation) => ({ ...configure(changes, operation), range: (range = findRange()) })),
  };
}

function farthestHeight({ heights }: Heightfield): number {
  return heights.reduce((most, height) => Math.max(most, Math.abs(height)), 0);
}
