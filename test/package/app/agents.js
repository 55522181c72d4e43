import { createEngine, loadCharacter } from 'phalanx-gpu';
import { createAgents, createNavigation } from 'phalanx-gpu/agents';

// An L of two floors, each 2 m wide, that meet at (5, 0).
const floor = (x0, z0, x1, z1) => [x0, 0, z0, x0, 0, z1, x1, 0, z1, x0, 0, z0, x1, 0, z1, x1, 0, z0];
const navigation = await createNavigation({ positions: [...floor(-1, -1, 6, 1), ...floor(4, -1, 6, 6)] });
const engine = await createEngine();
const crowd = await engine.createCrowd({ character: await loadCharacter('public/arm.glb') });
const walkers = (await createAgents(engine, { navigation })).add(crowd, { speed: 4 });
const id = crowd.spawn();
walkers.moveTo(id, [5, 0, 5]);
for (let frame = 0; frame < 50; frame++) {
  engine.update(0.1);
  await engine.sync();
}
console.log(JSON.stringify({ status: walkers.status(id), position: crowd.position(id) }));
engine.destroy();
