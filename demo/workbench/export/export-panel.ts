import { element } from '../../shared/page.js';
import { html, redraw } from '../dom.js';
import { boneMapOf } from '../project/cast.js';
import { messageOf } from '../words.js';
import { boneMapName, starterCode, type Starter } from './starter-code.js';
import { asJson, zipStarter } from './starter-project.js';

/** Milliseconds for the browser to begin a download. */
const DOWNLOAD_TIME = 60_000;

function download(name: string, contents: Blob | string): void {
  const href = URL.createObjectURL(typeof contents === 'string' ? new Blob([contents]) : contents);
  html('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIME);
}

/** @param isGraphBroken The text can still be saved, but no project that would fail is made from it. */
export function drawExports(starter: Starter, isGraphBroken: boolean): void {
  const { cast, graphText } = starter;
  const code = starterCode(starter);
  const wouldFail = isGraphBroken && starter.clip === undefined;
  const status = html(
    'p',
    { class: 'error', role: 'status' },
    wouldFail && 'The graph has an error. Fix it to export a project.',
  );
  const row = (
    name: string,
    about: string | HTMLElement,
    make: () => string | Promise<Blob>,
    disabled = false,
  ): HTMLElement => {
    const save = async (): Promise<void> => {
      try {
        download(name, await make());
      } catch (error) {
        status.textContent = messageOf(error);
      }
    };
    return html(
      'li',
      {},
      html('div', {}, html('strong', {}, name), html('small', { class: 'quiet' }, about)),
      html(
        'button',
        { 'aria-label': `Download ${name}`, 'data-key': name, disabled, onclick: save },
        'Download',
      ),
    );
  };
  const boneMaps = cast.motions.map((motion) =>
    row(boneMapName(motion), `From ${motion.asset.name} to ${cast.subject.name}, for retarget.`, () =>
      asJson(boneMapOf(cast, motion)),
    ),
  );
  const howToRun = html(
    'span',
    {},
    'All of these and the models, as a Vite project. Unzip it, ',
    html('code', {}, 'npm install'),
    " Phalanx's git URL or tarball in it, then ",
    html('code', {}, 'npm start'),
  );
  redraw(element('#export-panel'), [
    html(
      'ul',
      {},
      row('graph.json', "For createCrowd's graph option.", () => graphText),
      ...boneMaps,
      boneMaps.length === 0 &&
        row('bone-map.json', `The bones of ${cast.subject.name}, for retarget.`, () =>
          asJson(boneMapOf(cast)),
        ),
      row('main.js', `The starter code below. It plays ${starter.clip ?? 'the graph'}.`, () => code),
      row('phalanx-starter.zip', howToRun, () => zipStarter(starter), wouldFail),
    ),
    status,
    html('pre', { id: 'starter-code', tabindex: 0, role: 'region', 'aria-label': 'Starter code' }, code),
  ]);
}
