import { OrbitCamera } from '../shared/orbit-camera.js';
import { element, runPage, screenSize, showNotice } from '../shared/page.js';
import type { FromWorker, ToWorker } from './worker.js';

runPage(async (canvas) => {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const orbit = new OrbitCamera(canvas, { distance: 14 });
  const view = (dt: number): ToWorker => ({ camera: orbit.update(dt), size: screenSize(canvas) });
  const offscreen = canvas.transferControlToOffscreen();
  worker.postMessage({ ...view(0), canvas: offscreen } satisfies ToWorker, [offscreen]);
  worker.onerror = () => showNotice('The worker could not be started.');
  worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
    showNotice(data.failure);
    element('#stats').textContent = data.stats ?? '';
  };

  element('#block').addEventListener('click', () => {
    const until = performance.now() + 2000;
    while (performance.now() < until);
  });

  for (let last = await new Promise(requestAnimationFrame); ;) {
    const now = await new Promise(requestAnimationFrame);
    worker.postMessage(view((now - last) / 1000));
    last = now;
  }
});
