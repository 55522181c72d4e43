import { ENTRY_KIND } from '../../blend-list/layout.js';
import { checkBoolean, checkInteger } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import type { Node } from '../../graph/nodes/node.js';
import type { BlendEntry, BlendListBuilder } from '../../graph/runtime/blend-list-builder.js';
import { ACTIVITY, HEAD } from '../../graph/runtime/character-state.js';
import { TimeHolds, type Holder } from '../time/time-holds.js';
import { checkPerId } from './checks.js';
import type { StateEditor } from './state-editor.js';

/** A clip that shows in a character's pose. */
export interface ActiveClip {
  /** Its name in the library. */
  readonly clip: string;
  /** Seconds into it. */
  readonly time: number;
  /** Clip seconds per second; negative while it runs backward. */
  readonly speed: number;
  /** Its weight on the joints that it counts for most. */
  readonly weight: number;
  readonly isAdditive: boolean;
}

function checkSeed(operation: string, what: string, seed: number): number {
  return checkInteger(operation, what, seed, 0, 2 ** 32 - 1);
}

/** The commands about a character's time, which work with and without a graph. See `Crowd` for their meaning. */
export class TimeCommands {
  readonly holds: TimeHolds;

  /** @param node The node whose clips `seek` moves. */
  constructor(
    private readonly editor: StateEditor,
    private readonly node: Node,
  ) {
    this.holds = new TimeHolds(editor);
  }

  seek(ids: Ids, seconds: number | ArrayLike<number>): void {
    const slots = this.editor.ids.slotsOf(ids, 'seek');
    checkPerId('seek', 'the time', seconds, slots.length);
    this.editor.editAfterTransitions(slots, (context, i) => {
      const value = typeof seconds === 'number' ? seconds : seconds[i];
      this.node.seek(context, 0, context.rootPlayback, { unit: 'seconds', value });
    });
  }

  setSpeed(ids: Ids, speeds: number | ArrayLike<number>): void {
    const slots = this.editor.ids.slotsOf(ids, 'setSpeed');
    checkPerId('setSpeed', 'the speed', speeds, slots.length);
    for (let i = 0; i < slots.length; i++)
      this.editor.setNumber(slots[i], HEAD.speed, typeof speeds === 'number' ? speeds : speeds[i]);
  }

  speed(id: number): number {
    return this.editor.evaluator.read(this.editor.ids.slotOf(id, 'speed'), HEAD.speed);
  }

  setActive(ids: Ids, isActive: boolean): void {
    const { editor } = this;
    const slots = editor.ids.slotsOf(ids, 'setActive');
    checkBoolean('setActive', 'the value', isActive);
    for (const slot of slots) {
      const held = editor.evaluator.read(slot, HEAD.activity) & ACTIVITY.held;
      editor.setNumber(slot, HEAD.activity, held | (isActive ? ACTIVITY.active : 0));
    }
  }

  isActive(id: number): boolean {
    const { evaluator, ids } = this.editor;
    return (evaluator.read(ids.slotOf(id, 'isActive'), HEAD.activity) & ACTIVITY.active) !== 0;
  }

  /** Stops a character's time for as long as any holder holds it. A despawn and a restore drop all holds. */
  hold(slot: number, holder: Holder, isHeld: boolean): void {
    this.holds.set(slot, holder, isHeld);
  }

  setFrozen(operation: string, ids: Ids, isFrozen: boolean): void {
    for (const slot of this.editor.ids.slotsOf(ids, operation)) this.hold(slot, 'freeze', isFrozen);
  }

  isFrozen(id: number): boolean {
    return this.holds.has(this.editor.ids.slotOf(id, 'isFrozen'), 'freeze');
  }

  setSeed(ids: Ids, seeds: number | ArrayLike<number>): void {
    const { editor } = this;
    const slots = editor.ids.slotsOf(ids, 'setSeed');
    checkPerId('setSeed', 'seed', seeds, slots.length, checkSeed);
    for (let i = 0; i < slots.length; i++) {
      editor.setNumber(slots[i], HEAD.seed, typeof seeds === 'number' ? seeds : seeds[i]);
      for (const at of editor.evaluator.program.randomState) editor.setNumber(slots[i], at, 0);
    }
  }

  activeClips(id: number): ActiveClip[] {
    const { editor } = this;
    const blendList = editor.evaluator.inspect(editor.view(editor.ids.slotOf(id, 'activeClips')));
    const { items, count } = blendList.entries;
    const clips = items.slice(0, count).flatMap((entry) => describeSample(entry, blendList) ?? []);
    return clips.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  }
}

/** Undefined for a mask entry, and for the rest pose. */
function describeSample(entry: BlendEntry, blendList: BlendListBuilder): ActiveClip | undefined {
  const { instance, kind, time, rate, weight, mask } = entry;
  if (!instance?.sources) return undefined;
  const { duration } = instance.sources.clip;
  const isReturning = kind === ENTRY_KIND.pingPong && time > duration;
  return {
    clip: instance.name,
    time: Math.min(Math.max(isReturning ? 2 * duration - time : time, 0), duration),
    speed: isReturning ? -rate : rate,
    weight: blendList.overlays?.weightInside(weight, mask, 0) ?? weight,
    isAdditive: entry.layer > 0,
  };
}
