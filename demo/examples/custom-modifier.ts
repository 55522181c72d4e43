import { defineModifier, type ModifierOptions } from 'phalanx-gpu';
import { COLORS } from '../shared/colors.js';
import { slider } from '../shared/controls.js';
import { createTentacle } from '../shared/models/tentacle.js';
import { createStage } from '../shared/stage.js';

// `modify` runs once for each character in view. Influence, fades and LOD need no code of yours.
const wgsl = /* wgsl */ `
  struct Link { joint: Joint }
  struct Inputs { bend: f32, phase: f32 }

  fn modify() {
    for (var index = 0u; index < linkCount(); index++) {
      let wave = 2 * PI * (cyclePhase(0.4) + inputs.phase) - f32(index) * 0.55;
      let axis = vec3f(cos(wave), 0, sin(wave));
      turnInParent(loadLink(index).joint, quatFromAxisAngle(axis, inputs.bend));
    }
  }`;

const undulate = defineModifier<ModifierOptions & { root: string; tip: string }>({
  kind: 'undulate',
  options: ['root', 'tip'],
  setup({ root, tip }, rig) {
    const joints = rig.chain(rig.joint(root), rig.joint(tip));
    return {
      wgsl,
      writes: joints,
      lists: { Link: joints.map((joint) => ({ joint })) },
      inputs: { bend: 0, phase: 0 },
    };
  },
});

const { engine, renderer, run } = await createStage({ target: [0, 0.7, 0], distance: 8.5, pitch: 0.4 });
const crowd = await engine.createCrowd({
  character: createTentacle(),
  modifiers: [undulate({ root: 'base', tip: 'tip' })],
});
await renderer.add(crowd);

const sway = crowd.modifier('undulate');
for (let index = 0; index < 40; index++) {
  const [radius, angle] = [Math.sqrt(index) * 0.48, index * 2.4];
  const id = crowd.spawn({
    position: [Math.sin(angle) * radius, 0, Math.cos(angle) * radius],
    scale: 1.1 - radius * 0.2,
  });
  crowd.setTint(id, COLORS[Math.floor(radius * 1.9)]);
  sway.set(id, 'phase', radius * 0.25);
}
slider('Bend', 0, 0.6, 0.24, (bend) => sway.set(crowd.ids(), 'bend', bend));

await run();
