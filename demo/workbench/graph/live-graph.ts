import type { ActiveClip } from 'phalanx-gpu';
import { element } from '../../shared/page.js';
import { html, redraw } from '../dom.js';
import type { Show } from '../stage/show.js';
import { locomotionPicture } from './locomotion-picture.js';
import { machinePicture } from './machine-picture.js';
import { Motion, readsMotion } from './motion.js';
import { allNodes, isChoice, isSpace, type Picture } from './nodes.js';
import { Parameters } from './parameters.js';
import { spacePicture } from './space-picture.js';

/** The strip under the viewport: the running graph's controls, and a picture of each machine, blend space and locomotion node. */
export class LiveGraph {
  /** The parameters that the user has set. */
  readonly chosen = new Map<string, number>();
  readonly motion = new Motion();
  parameters: Parameters | undefined;
  private pictures: Picture[] = [];

  attach(show?: Show): void {
    const root = show?.graph?.root;
    element('#live').hidden = !root;
    this.pictures = [];
    this.parameters = undefined;
    const moves = root !== undefined && readsMotion(root);
    this.motion.attach(moves ? show : undefined);
    if (!root) return;
    const parameters = (this.parameters = new Parameters(show, root, this.chosen));
    this.pictures = allNodes(root).flatMap(({ node, states }) => {
      const path = states.map(({ state }) => state).join('/');
      if (isChoice(node)) return machinePicture(node, states, node.name ?? (path || 'State machine'), show);
      if (node.type === 'locomotion') return locomotionPicture(node, path || 'Locomotion');
      return isSpace(node) ? spacePicture(node, path || 'Blend space', parameters) : [];
    });
    const orElse = (found: HTMLElement[], text: string): HTMLElement[] =>
      found.length > 0 ? found : [html('p', { class: 'quiet' }, text)];
    const controls = [...(moves ? this.motion.controls : []), ...parameters.controls];
    redraw(element('#inputs'), orElse(controls, 'This graph has no parameters.'));
    redraw(
      element('#pictures'),
      orElse(
        this.pictures.map(({ figure }) => figure),
        'State machines, blend spaces and locomotion nodes are drawn here.',
      ),
    );
  }

  update(clips: readonly ActiveClip[]): void {
    this.motion.update();
    for (const picture of this.pictures) picture.update(clips);
  }
}
