import { PhalanxError } from 'phalanx-gpu';
import { make } from './controls.js';

const PAGES = { Crowd: '', Examples: 'examples/', Workbench: 'workbench/', Benchmark: 'bench/' };

/** Puts the links to the demo's pages at the top of the page. */
export function addNavigation(current: keyof typeof PAGES): void {
  const root = current === 'Crowd' ? './' : '../';
  const links = Object.entries(PAGES).map(([name, folder]) =>
    make('a', { href: `${root}${folder}index.html`, ariaCurrent: name === current ? 'page' : null }, name),
  );
  document.body.prepend(make('nav', {}, make('strong', {}, 'Phalanx'), ...links));
}

/** Throws without WebGPU. For pages where another library would fail first, with a less helpful message. */
export async function requireWebGpu(): Promise<void> {
  if (!(await navigator.gpu?.requestAdapter()))
    throw new PhalanxError('unsupported', 'No WebGPU adapter was found.');
}
