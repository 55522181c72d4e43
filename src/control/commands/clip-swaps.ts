import { ClipLibrary } from '../../assets/clip-library.js';
import { checkOptions, invalidArgument } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import type { ClipBank, ClipSet } from '../clips/clip-bank.js';
import type { PlayedClips } from '../clips/played-clips.js';
import type { SwapFades } from '../clips/swap-fades.js';
import { checkSeconds } from './checks.js';
import type { StateEditor } from './state-editor.js';

/** Changes the clips under characters that are playing: by `setClips`, or because a library has changed. */
export class ClipSwaps {
  /** @param defaultFade Seconds. */
  constructor(
    private readonly editor: StateEditor,
    private readonly bank: ClipBank,
    private readonly fades: SwapFades,
    private readonly defaultFade: number,
    private readonly played: PlayedClips,
  ) {}

  setClips(ids: Ids, clips: ClipLibrary | null, options: { fade?: number }): void {
    const { bank } = this;
    const slots = this.editor.ids.slotsOf(ids, 'setClips');
    if (clips !== null && !(clips instanceof ClipLibrary))
      throw invalidArgument('setClips', 'clips', "a library, such as a character's `clips`, or null", clips);
    checkOptions('setClips', options, ['fade']);
    const fade = checkSeconds('setClips', 'fade', options.fade ?? this.defaultFade);
    const set = bank.setFor('setClips', clips ?? bank.library, this.played.requestsOf(slots));
    const fadeOut = this.fades.begin(this.editor.clock.now, { fade, curve: 0 });
    for (const slot of slots) {
      if (bank.setIndexOf(slot) === set) continue;
      this.leaveSet(slot, fadeOut);
      bank.assign(slot, set);
    }
    bank.trimIdleSets();
  }

  /** Call before some instances of these sets are replaced. */
  prepareLibraryChange(sets: ReadonlySet<ClipSet>): void {
    const fadeOut = this.fades.begin(this.editor.clock.now, { fade: this.defaultFade, curve: 0 });
    for (const slot of this.editor.ids.liveSlots())
      if (sets.has(this.bank.setOf(slot))) this.leaveSet(slot, fadeOut);
  }

  /** An edit ends the character's evaluation, after which nothing looks up the set's instances by id. */
  private leaveSet(slot: number, fadeOut: (slot: number, set: ClipSet) => void): void {
    this.editor.edit([slot], () => fadeOut(slot, this.bank.setOf(slot)));
  }
}
