// Lists the examples, or runs the one that the address names beside its source.
import { make } from '../shared/controls.js';
import { element, runPage } from '../shared/page.js';
import { addNavigation, requireWebGpu } from '../shared/site.js';
import { EXAMPLES, GROUPS, nameOf, type Example } from './catalog.js';

const modules = import.meta.glob(['../examples/*.{ts,tsx}', '!**/*-thread.ts']);
const sources = import.meta.glob<string>('../examples/*.{ts,tsx}', { query: '?raw', import: 'default' });

const TOKENS =
  /(\/\/.*|\/\*[^]*?\*\/)|('.*?'|`[^]*?`)|\b(import|from|const|let|await|async|function|return|for|of|if|else|new|type|interface|export)\b/;
/** `split` gives the text between tokens, and then each of the pattern's groups. */
const TOKEN_CLASSES = ['', 'comment', 'text', 'keyword'];

const linkTo = (example: Example, ...content: (Node | string)[]): HTMLElement =>
  make('a', { href: `?name=${nameOf(example)}` }, ...content);

function showIndex(): void {
  const index = element('#index');
  index.hidden = false;
  for (const [group, examples] of Object.entries(GROUPS)) {
    const cards = examples.map((example) =>
      linkTo(example, make('strong', {}, example.title), example.about),
    );
    index.append(make('h2', {}, group), make('div', { className: 'cards' }, ...cards));
  }
}

async function showExample(example: Example): Promise<void> {
  const [before, after] = [-1, 1].map((step) =>
    EXAMPLES.at((EXAMPLES.indexOf(example) + step) % EXAMPLES.length)!,
  );
  document.title = `${example.title} · Phalanx`;
  element('#example').hidden = false;
  element('#title').textContent = example.title;
  element('#about').textContent = example.about;
  element('#steps').append(linkTo(before, `← ${before.title}`), linkTo(after, `${after.title} →`));
  for (const file of example.files) {
    const pieces = (await sources[`../examples/${file}`]())
      .split(TOKENS)
      .flatMap((piece, index) => (piece ? make('span', { className: TOKEN_CLASSES[index % 4] }, piece) : []));
    element('#sources').append(
      make('p', { className: 'small' }, `demo/examples/${file}`),
      make('pre', { tabIndex: 0 }, ...pieces),
    );
  }
  await requireWebGpu();
  await modules[`../examples/${example.files[0]}`]();
}

addNavigation('Examples');
const chosen = EXAMPLES.find(
  (example) => nameOf(example) === new URLSearchParams(location.search).get('name'),
);
if (chosen) runPage(() => showExample(chosen));
else showIndex();
