// A locomotion node: a bar for its idle and for each gait and turn, filled by its weight.
import { clip } from 'phalanx-gpu';
import { html, setText } from '../dom.js';
import { percent } from '../words.js';
import { clipsOf, shareMeter, type NodeOf, type Picture } from './nodes.js';

export function locomotionPicture(node: NodeOf<'locomotion'>, title: string): Picture {
  const inputs = [
    ...(typeof node.idle === 'string' ? [] : [node.idle]),
    ...clipsOf(node).map((name) => clip(name)),
  ];
  const sharesIn = shareMeter(inputs);
  const bars = inputs.map((input) => ({
    name: input.type === 'clip' ? input.clip : input.type,
    bar: html('li'),
  }));
  return {
    figure: html(
      'figure',
      { class: 'gaits' },
      html('figcaption', {}, html('span', {}, title)),
      html('ul', { tabindex: 0, 'aria-label': `Gaits of ${title}` }, ...bars.map(({ bar }) => bar)),
    ),
    update(clips) {
      sharesIn(clips).forEach((share, index) => {
        const { name, bar } = bars[index];
        bar.style.setProperty('--share', `${share * 100}%`);
        setText(bar, share > 0.005 ? `${name} ${percent(share)}` : name);
      });
    },
  };
}
