// The crowd page. `?count=5000` fixes the army's size, and `?quality=full` treats a software adapter as a GPU.
import { createEngine } from 'phalanx-gpu';
import { budgetTriangles, createArmy } from './crowd/army.js';
import { addCountSlider } from './crowd/count-slider.js';
import { Drill } from './crowd/drill.js';
import { Hero } from './crowd/hero.js';
import { createHills } from './crowd/hills.js';
import { Ranks } from './crowd/ranks.js';
import { addSwitches } from './crowd/switches.js';
import { showTimings, whole } from './crowd/timings.js';
import { View } from './crowd/view.js';
import { button, toggle } from './shared/controls.js';
import { frameRateMeter, runFrames } from './shared/frames.js';
import { element, explain, fitCanvas, runPage, showNotice } from './shared/page.js';
import { askedCount, chooseQuality } from './shared/quality.js';
import { addNavigation } from './shared/site.js';

const SOFTWARE = { count: 100, maxVisible: 2000, detail: 80_000, columns: 65, cellSize: 3.5, distance: 14 };
const HARDWARE = {
  count: 20_000,
  maxVisible: 120_000,
  detail: 4_000_000,
  columns: 601,
  cellSize: 4,
  distance: 24,
};
/** This many of the innermost soldiers watch the pointer. */
const MAX_WATCHING = 3000;

addNavigation('Crowd');
runPage(async (canvas) => {
  const query = new URLSearchParams(location.search);
  const engine = await createEngine({ timing: true });
  const quality = chooseQuality(engine.device, query.get('quality') === 'full');
  const scale = quality.isSoftware ? SOFTWARE : HARDWARE;
  element('#adapter').textContent = quality.isSoftware
    ? `No GPU was found, so ${quality.adapterName} is drawing on the CPU. A GPU starts at ${whole(HARDWARE.count)}.`
    : quality.adapterName;

  const hills = createHills(scale.columns, scale.cellSize);
  const army = await createArmy(engine, hills, scale.maxVisible);
  const { soldiers } = army;
  const view = new View(canvas, army, hills, { distance: scale.distance, yaw: 0.2, pitch: 0.33 });
  await view.useRenderer(engine, quality.renderer);

  const ranks: Ranks = new Ranks(
    army,
    addSwitches(army, () => ranks),
  );
  const drill = new Drill(soldiers, ranks);
  const hero = new Hero(canvas, soldiers, ranks);
  toggle('March', (isOn) => (drill.isMarching = isOn));
  toggle('Jump and cheer', (isOn) => (drill.isPlayful = isOn));
  const shadows = toggle('Shadows', (isOn) => {
    shadows.disabled = true;
    view.useRenderer(engine, { ...quality.renderer, ...(isOn ? {} : { shadows: false }) }).then(
      () => (shadows.disabled = false),
      (error) => showNotice(explain(error)),
    );
  });
  const takeOver = (id: number): void => {
    hero.take(id);
    Object.assign(view.orbit.goal, { distance: 5.5, pitch: 0.3 });
  };
  view.onPick(takeOver);
  button('Take over someone', () =>
    takeOver(ranks.ids[Math.floor(Math.random() * Math.min(soldiers.count, 200))]),
  );

  const asked = askedCount();
  const adapt = addCountSlider(ranks, asked ?? scale.count, !asked && !quality.isSoftware);
  const cpu = { frames: 0, engine: 0, game: 0 };
  const countFrame = frameRateMeter((framesPerSecond) => {
    adapt(framesPerSecond);
    const times = { ...cpu };
    Object.assign(cpu, { frames: 0, engine: 0, game: 0 });
    // It fails only when the device is lost, which the engine reports.
    engine.readStats().then(
      (stats) => showTimings(stats, times, framesPerSecond),
      () => undefined,
    );
  });

  showNotice();
  await runFrames(engine, (dt) => {
    fitCanvas(canvas, quality.maxPixels);
    if (soldiers.count !== ranks.wanted) {
      ranks.grow(drill.time, Math.max(dt * 500, 10));
      budgetTriangles(army, scale.maxVisible, scale.detail);
      element('#count').textContent = whole(soldiers.count);
    }
    const start = performance.now();
    const followed = hero.update(dt, view.orbit.goal.yaw);
    drill.excused = hero.id;
    drill.update(dt);
    soldiers.modifier('lookAt').setTarget(ranks.ids.subarray(0, MAX_WATCHING), view.pointedAt());
    if (hero.id !== undefined) soldiers.modifier('lookAt').clearTarget(hero.id);
    cpu.game += performance.now() - start;

    engine.update(dt);
    view.draw(dt, followed);
    const { advance, pose } = engine.stats.cpuMs;
    cpu.engine += advance + pose;
    cpu.frames++;
    countFrame();
  });
});
