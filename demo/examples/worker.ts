import { button, readout } from '../shared/controls.js';
import { OrbitCamera } from '../shared/orbit-camera.js';
import { element, screenSize, showNotice } from '../shared/page.js';
import type { FromWorker, ToWorker } from './worker-thread.js';

const canvas = element<HTMLCanvasElement>('canvas');
const orbit = new OrbitCamera(canvas, { distance: 14 });
const view = (dt: number): ToWorker => ({ camera: orbit.update(dt), size: screenSize(canvas) });

const worker = new Worker(new URL('./worker-thread.ts', import.meta.url), { type: 'module' });
const offscreen = canvas.transferControlToOffscreen();
worker.postMessage({ ...view(0), canvas: offscreen } satisfies ToWorker, [offscreen]);

button('Block the page for two seconds', () => {
  const until = performance.now() + 2000;
  while (performance.now() < until);
});
const show = readout();
worker.onerror = () => showNotice('The worker could not be started.');
worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
  showNotice(data.failure);
  show(data.stats ?? '');
};

for (let last = await new Promise(requestAnimationFrame); ;) {
  const now = await new Promise(requestAnimationFrame);
  worker.postMessage(view((now - last) / 1000));
  last = now;
}
