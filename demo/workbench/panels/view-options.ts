import { element } from '../../shared/page.js';
import { html, setAttributes } from '../dom.js';
import { bonesOf, type Asset } from '../project/asset.js';
import { counted } from '../words.js';

const COUNTS = [1, 10, 100, 1000, 10_000, 100_000];

const input = (id: string): HTMLInputElement => element<HTMLInputElement>(`#${id}`);

/** The switches over the viewport, and the choice between a clip and the graph. */
export class ViewOptions {
  private readonly counts = element<HTMLSelectElement>('#crowd-size');

  /** `setup` is for changes that take a new crowd. */
  constructor(on: Record<'setup' | 'overlays' | 'count' | 'frame', () => void>) {
    this.counts.append(
      ...COUNTS.map((count) => html('option', { value: count }, counted(count, 'character'))),
    );
    this.counts.addEventListener('change', on.count);
    element('#frame').addEventListener('click', on.frame);
    for (const id of ['show-targets', 'root-motion', 'mode-clip', 'mode-graph'])
      input(id).addEventListener('change', on.setup);
    for (const id of ['show-skeleton', 'show-colliders']) input(id).addEventListener('change', on.overlays);
  }

  get count(): number {
    return Number(this.counts.value);
  }

  get playsGraph(): boolean {
    return input('mode-graph').checked;
  }

  set playsGraph(playsGraph: boolean) {
    input(playsGraph ? 'mode-graph' : 'mode-clip').checked = true;
  }

  get crowd(): { rootMotion: boolean; hasTargets: boolean } {
    return { rootMotion: input('root-motion').checked, hasTargets: input('show-targets').checked };
  }

  get overlays(): { showsSkeleton: boolean; showsColliders: boolean } {
    return { showsSkeleton: input('show-skeleton').checked, showsColliders: input('show-colliders').checked };
  }

  /** Disables the switches that do not apply to this character, and says why. */
  suit(subject: Asset): void {
    const { vrm } = subject.character;
    const offer = (id: string, isOffered: boolean, reason: string): void => {
      const box = input(id);
      box.disabled = !isOffered;
      box.checked &&= isOffered;
      setAttributes(box.parentElement!, { title: !isOffered && reason });
    };
    offer(
      'show-targets',
      bonesOf(subject).missingBones.length === 0,
      'It needs a humanoid: see the bone map.',
    );
    offer(
      'show-colliders',
      !!vrm && vrm.colliders.length + vrm.springs.length > 0,
      'This file has no VRM colliders or springs.',
    );
  }
}
