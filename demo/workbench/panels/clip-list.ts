import type { ClipLibrary } from 'phalanx-gpu';
import { element } from '../../shared/page.js';
import { html, redraw, reveal } from '../dom.js';

/** Only this many clips are listed. The filter finds the rest. */
const MAX_ROWS = 400;

/** The clips as radio buttons, so that the arrow keys go through them. */
export class ClipList {
  private readonly filter = element<HTMLInputElement>('#clip-filter');
  private clips: ClipLibrary | undefined;
  private playing: string | undefined;

  constructor(private readonly onChoose: (clip: string) => void) {
    this.filter.addEventListener('input', () => this.draw(this.clips, this.playing));
  }

  draw(clips: ClipLibrary | undefined, playing: string | undefined): void {
    Object.assign(this, { clips, playing });
    const wanted = this.filter.value.trim().toLowerCase();
    const found = [...(clips?.entries() ?? [])].filter(([name]) => name.toLowerCase().includes(wanted));
    const rows = found.slice(0, MAX_ROWS).map(([name, { duration }]) =>
      html(
        'label',
        { title: name },
        html('input', {
          type: 'radio',
          name: 'clip',
          checked: name === playing,
          'data-key': name,
          onchange: () => this.onChoose((this.playing = name)),
        }),
        html('span', {}, name),
        html('span', { class: 'quiet' }, `${duration.toFixed(2)} s`),
      ),
    );
    const none = clips?.size
      ? 'No clip has that in its name.'
      : 'No clips. Drop a motion to play it on this character.';
    const hint =
      found.length === 0
        ? none
        : found.length > MAX_ROWS && `${found.length - MAX_ROWS} more: use the filter.`;
    const list = element('#clips');
    redraw(list, [...rows, hint && html('p', { class: 'quiet' }, hint)]);
    reveal(list, 'label:has(:checked)');
  }
}
