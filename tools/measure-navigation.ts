// Prints the costs that docs/navigation.md gives: npx tsx tools/measure-navigation.ts
import { createNavigation, levelFromHeightfield, loadNavigation } from '../src/navigation/index.js';
import type { LevelGeometry, NavigationOptions } from '../src/navigation/index.js';
import { ground, town } from '../test/agents/levels.js';

const townOf = (size: number): LevelGeometry =>
  town({ blocks: Math.round(size / 30), block: 20, street: 10 });

function hills(size: number): LevelGeometry {
  const columns = size + 1;
  const heights = Float32Array.from({ length: columns ** 2 }, (_, index) => {
    const [x, z] = [index % columns, Math.floor(index / columns)];
    return 4 * Math.sin(x / 13) * Math.cos(z / 17) + 0.8 * Math.sin(x / 5 + z / 7);
  });
  return levelFromHeightfield({ heights, columns });
}

async function measureBake(name: string, level: LevelGeometry, options?: NavigationOptions): Promise<void> {
  const start = performance.now();
  const navigation = await createNavigation(level, options);
  const baked = performance.now();
  const bytes = navigation.save();
  const saved = performance.now();
  await loadNavigation(bytes);
  const [bake, load] = [baked - start, performance.now() - saved].map((time) => (time / 1000).toFixed(2));
  const megabytes = (bytes.length / 1e6).toFixed(2);
  console.log(
    `${name}: bake ${bake} s, ${navigation.navMesh.nodes.length} polygons, ${megabytes} MB, load ${load} s`,
  );
}

async function measureRebuilds(): Promise<void> {
  const navigation = await createNavigation(townOf(90));
  const runs: number[][] = [];
  for (let run = 0; run < 20; run++) {
    const obstacle = navigation.addObstacle({ position: [-13, 0, -4], size: [2, 2, 2], yaw: 0.3 });
    const steps: number[] = [];
    while (!navigation.isSettled) {
      const start = performance.now();
      navigation.work(0);
      steps.push(performance.now() - start);
    }
    runs.push(steps);
    obstacle.remove();
    await navigation.settled();
  }
  // The least time of each step leaves out garbage collection.
  const least = runs[0].map((_, step) => Math.min(...runs.map((steps) => steps[step])));
  const longest = runs.map((steps) => Math.max(...steps)).sort((a, b) => a - b);
  const [total, step, median] = [least.reduce((sum, time) => sum + time), Math.max(...least), longest[10]];
  console.log(
    `Rebuild: ${total.toFixed(1)} ms, longest step ${step.toFixed(1)} ms, with collection ${median.toFixed(1)} ms`,
  );
}

await measureRebuilds();
await measureBake('Town, 450 m', townOf(450));
await measureBake('Town, 1,400 m, cellSize 0.5', townOf(1400), { cellSize: 0.5 });
await measureBake('Hills, 450 m', hills(450));
await measureBake('Level ground, 1,400 m', ground(1400));
