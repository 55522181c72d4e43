import type { Character } from '../assets/character.js';
import { CurveSlots } from '../bake/curves/curve-slots.js';
import type { Ids } from '../common/ids.js';
import type { SavedValue, SavedValues } from '../common/saved-values.js';
import type { StackData } from '../gpu/stack/gpu-stack.js';
import { describeStack } from '../gpu/stack/stack-kernels.js';
import { checkModifiers } from '../modifiers/stack/check-modifiers.js';
import type { CreateRagdolls, Modifier, StackModifier } from '../modifiers/stack/define-modifier.js';
import { ModifierHandle } from '../modifiers/stack/modifier-handle.js';
import { ModifierProgram } from '../modifiers/stack/modifier-program.js';
import { savedInputs } from '../modifiers/stack/saved-inputs.js';
import { Stack, type StackEntry } from '../modifiers/stack/stack.js';
import type { CrowdRagdolls } from '../ragdoll/crowd-ragdolls.js';
import type { Crowd } from './crowd.js';
import { Drivers } from './drivers.js';
import type { Poser } from './poser.js';

export type { ModifierHandle };

export interface LoadedModifiers {
  /** With the curves that the modifiers name. The crowd's other curves are added before `createStack` is called. */
  readonly curveSlots: CurveSlots;
  readonly createStack: (crowd: Crowd) => CrowdModifiers;
}

/** Checks the `modifiers` option of `createCrowd`, fetches any code that they need, and fits them to the character. */
export async function loadModifiers(
  modifiers: readonly Modifier[],
  character: Character,
): Promise<LoadedModifiers> {
  checkModifiers(modifiers);
  const createRagdolls = await modifiers.find((each) => each.loadRagdolls)?.loadRagdolls?.();
  const curveSlots = new CurveSlots(character.skeleton);
  const programs = modifiers
    .filter(({ loadRagdolls }) => !loadRagdolls)
    .map((modifier) => new ModifierProgram(modifier as StackModifier, character, curveSlots));
  return {
    curveSlots,
    createStack: (crowd) => new CrowdModifiers(crowd, modifiers, programs, createRagdolls),
  };
}

/** A crowd's modifier stack on the CPU: checked against the skeleton, with its per-character inputs. */
export class CrowdModifiers implements SavedValues {
  readonly data: StackData;
  readonly handles: ReadonlyMap<string, ModifierHandle>;
  readonly ragdolls: CrowdRagdolls | undefined;
  readonly entries: readonly StackEntry[];
  private readonly saved: readonly SavedValue[];

  constructor(
    crowd: Crowd,
    modifiers: readonly Modifier[],
    programs: readonly ModifierProgram[],
    createRagdolls: CreateRagdolls | undefined,
  ) {
    const { controller } = crowd;
    this.ragdolls = createRagdolls?.(crowd, modifiers);
    const stacked = (this.ragdolls?.order.modifiers ?? modifiers).flatMap((modifier) =>
      programs.filter((program) => program.modifier === modifier),
    );
    const stack = stacked.length > 0 ? new Stack(stacked, controller.character.skeleton) : undefined;
    const entries = (this.entries = stack?.entries ?? []);
    const owner = {
      time: () => controller.source.time,
      slots: (ids: Ids, operation: string): ArrayLike<number> => controller.slotsOf(ids, operation),
    };
    this.data = this.ragdolls?.describe(stack) ?? describeStack(stack as Stack);
    this.handles = new Map(
      entries.map((entry) => [entry.program.modifier.name, new ModifierHandle(entry, owner)]),
    );
    this.saved = entries.flatMap((entry) => savedInputs(entry, owner.time));
    controller.watchSlots({ despawned: (slot) => this.clear(slot) });
  }

  /** The drivers of a crowd that is about to drive one of these modifiers. */
  driversOf(poser: Poser): Drivers {
    return (poser.drivers ??= new Drivers(poser.data.attachments));
  }

  isInUse(): boolean {
    return this.entries.some(({ rows }) => rows.table.capacity > 0);
  }

  values(): readonly SavedValue[] {
    for (const { rows } of this.entries) rows.expire();
    return this.saved;
  }

  clear(slot: number): void {
    for (const { rows } of this.entries) rows.clear(slot);
  }

  /** A snapshot writes inputs without going through `set`, so this tells the modifiers that need to know. */
  restored(slots: Uint32Array): void {
    for (const { program, rows, firstInput, rowWords } of this.entries) {
      if (!program.setup.noteRestored) continue;
      const inputs = new Uint32Array(rowWords - firstInput);
      for (const slot of slots) program.setup.noteRestored(rows.read(slot, firstInput, inputs));
    }
  }

  version1Table(name: string): ReturnType<SavedValues['version1Table']> {
    const entry = this.entries.find(({ program }) => program.modifier.name === name);
    // Version 1 has whole rows, from their first word.
    entry?.rows.include(0, 4);
    return entry && { table: entry.rows.table, maxWords: entry.rowWords };
  }
}
