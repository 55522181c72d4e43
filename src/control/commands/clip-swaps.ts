import { ClipLibrary } from '../../assets/clip-library.js';
import { checkOptions, invalidArgument } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import type { Fade } from '../../graph/nodes/fade-curve.js';
import type { ClipBank, ClipSet } from '../clips/clip-bank.js';
import type { PlayedClips } from '../clips/played-clips.js';
import type { SwapFades } from '../clips/swap-fades.js';
import { checkSeconds } from './checks.js';
import { curveIndex, FADE_OPTIONS, type FadeOptions } from './play-options.js';
import type { StateEditor } from './state-editor.js';

/** Changes the clips under characters that are playing: by `setClips`, or because a library has changed. */
export class ClipSwaps {
  constructor(
    private readonly editor: StateEditor,
    private readonly bank: ClipBank,
    private readonly fades: SwapFades,
    private readonly defaultFade: Fade,
    private readonly played: PlayedClips,
  ) {}

  setClips(ids: Ids, clips: ClipLibrary | null, options: FadeOptions): void {
    const { bank } = this;
    const slots = this.editor.ids.slotsOf(ids, 'setClips');
    if (clips !== null && !(clips instanceof ClipLibrary))
      throw invalidArgument('setClips', 'clips', "a library, such as a character's `clips`, or null", clips);
    checkOptions('setClips', options, FADE_OPTIONS);
    const fade = checkSeconds('setClips', 'fade', options.fade ?? this.defaultFade.fade);
    const curve =
      options.curve === undefined ? this.defaultFade.curve : curveIndex('setClips', options.curve);
    const set = bank.setFor('setClips', clips ?? bank.library, this.played.requestsOf(slots));
    const fadeOut = this.fades.begin(this.editor.clock.now, { fade, curve });
    for (const slot of slots) {
      if (bank.setIndexOf(slot) === set) continue;
      this.leaveSet(slot, fadeOut);
      bank.assign(slot, set);
    }
    bank.trimIdleSets();
  }

  /** Call before some instances of these sets are replaced. */
  prepareLibraryChange(sets: ReadonlySet<ClipSet>): void {
    const fadeOut = this.fades.begin(this.editor.clock.now, this.defaultFade);
    for (const slot of this.editor.ids.liveSlots())
      if (sets.has(this.bank.setOf(slot))) this.leaveSet(slot, fadeOut);
  }

  /** An edit ends the character's evaluation, after which nothing looks up the set's instances by id. */
  private leaveSet(slot: number, fadeOut: (slot: number, set: ClipSet) => void): void {
    this.editor.edit([slot], () => fadeOut(slot, this.bank.setOf(slot)));
  }
}
