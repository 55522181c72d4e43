import { ccdIk, fabrikIk, jacobianIk } from 'phalanx-gpu';
import { COLORS } from '../shared/colors.js';
import { createTentacle } from '../shared/models/tentacle.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, handle, run } = await createStage({ distance: 5.6, yaw: 0 });

// No joint may swing more than half a radian. The solvers start disabled, and each character enables one.
const chain = { root: 'base', tip: 'tip', limit: { cone: 0.5 }, active: false };
const crowd = await engine.createCrowd({
  character: createTentacle(),
  modifiers: [
    fabrikIk({ name: 'FABRIK', ...chain }),
    ccdIk({ name: 'CCD', ...chain }),
    jacobianIk({ name: 'Jacobian', ...chain }),
  ],
});
await renderer.add(crowd);

const arms = ['FABRIK', 'CCD', 'Jacobian'].map((name, index) => {
  const x = (index - 1) * 1.5;
  const id = crowd.spawn({ position: [x, 0, 0] });
  const solver = crowd.modifier(name);
  crowd.setTint(id, COLORS[index * 2]);
  solver.setActive(id, true);
  const target = handle(name, (time) => [x + 0.7 * Math.cos(time), 1.55 + 0.3 * Math.sin(time * 1.7), 0.5]);
  return { id, solver, target };
});

await run(() => {
  for (const { id, solver, target } of arms) solver.setTarget(id, target.position);
});
