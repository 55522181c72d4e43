import { checkBoolean, checkOptions } from '../../common/check.js';

/**
 * What a snapshot held that an edited crowd has no place for. In each case `name` is the saved name.
 * - 'state': characters were in this state. Their machine starts afresh.
 * - 'travel': they were on their way to this state. They stay where they are.
 * - 'fade': they were fading out of this state. It is cut.
 * - 'parameter': it is gone, or cannot take the saved value. It has its first value.
 * - 'node': this one-shot, machine or clip of the graph is gone. What took its place starts afresh.
 * - 'clip': they played, queued or fired this clip. The rest pose, or the one-shot's own shot, takes its place.
 * - 'clips': the library that `setClips` gave them is gone. They play from the crowd's.
 * - 'rootMotion': the motion that the game had not taken is dropped.
 * - 'modifier', 'morph', 'curve', 'part': this modifier's input, this morph, this curve or this hidden part is gone.
 * - 'outfit': this slot, colour or variant set is gone, or the item or texture that they had from it. They have its first.
 * - 'agent': the crowd has not been given to `agents.add`, or the crowd that its agents follow has not.
 * - 'crowd', 'attach', 'drive': from `engine.restore`. This crowd, joint or modifier is gone.
 */
export type ResetKind =
  | 'state'
  | 'travel'
  | 'fade'
  | 'parameter'
  | 'node'
  | 'clip'
  | 'clips'
  | 'rootMotion'
  | 'modifier'
  | 'morph'
  | 'curve'
  | 'part'
  | 'outfit'
  | 'agent'
  | 'crowd'
  | 'attach'
  | 'drive';

/** Something that `restore` could not bring back. */
export interface Reset {
  readonly kind: ResetKind;
  readonly name: string;
  /** The characters that it concerns. */
  readonly ids: number[];
}

export interface RestoreOptions {
  /**
   * Accepts a snapshot of another graph, or one with clips, modifiers or morphs that are gone. All that can be found
   * by id or by name is restored, and the rest is reset and reported. Default false.
   */
  adapt?: boolean;
}

/** Returns `adapt`. */
export function checkRestoreOptions(options: RestoreOptions = {}): boolean {
  checkOptions('restore', options, ['adapt']);
  return checkBoolean('restore', 'adapt', options.adapt ?? false);
}

/** Gathers resets, one for each kind and name. */
export class Resets {
  private readonly byKey = new Map<string, Reset>();

  get list(): Reset[] {
    return [...this.byKey.values()];
  }

  add(kind: ResetKind, name: string, id?: number): void {
    const key = `${kind} ${name}`;
    const reset = this.byKey.get(key) ?? { kind, name, ids: [] };
    this.byKey.set(key, reset);
    if (id !== undefined && reset.ids.at(-1) !== id) reset.ids.push(id);
  }
}
