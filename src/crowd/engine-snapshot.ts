// An engine's snapshot: a section that lists its crowds and the links between them, then each crowd's own sections.
import * as v from 'valibot';
import { checkSnapshot } from '../control/snapshot/check.js';
import {
  damaged,
  jsonOf,
  mismatch,
  pack,
  toSection,
  unpack,
  type Section,
} from '../control/snapshot/container.js';
import { CHARACTER, parseStored, TABLES, TABLES_SCHEMA } from '../control/snapshot/format.js';
import {
  isEngineSnapshot,
  openDescription,
  openSections,
  SECTIONS_PER_CROWD,
} from '../control/snapshot/open.js';
import { checkRestoreOptions, type Reset, type RestoreOptions } from '../control/snapshot/resets.js';
import { restoreCrowd } from '../control/snapshot/restore.js';
import { saveCrowd } from '../control/snapshot/save.js';
import { Tables, TableWriter } from '../control/snapshot/tables.js';
import type { Crowd } from './crowd.js';
import { checkLinks, clearLinks, restoreLinks, writeLinks } from './saved-links.js';

/** Something that `engine.restore` could not bring back. */
export interface EngineReset extends Reset {
  /** Whose characters `ids` are. Undefined for the kind 'crowd', which is gone. */
  readonly crowd: Crowd | undefined;
}

const DESCRIPTION_SCHEMA = v.object({
  /** In the order in which they were made. */
  crowds: v.array(v.object({ name: v.optional(v.string()) })),
  tables: TABLES_SCHEMA,
});

type Named = { readonly name?: string };

export function saveEngine(crowds: readonly Crowd[]): Uint8Array<ArrayBuffer> {
  const out = new TableWriter();
  writeLinks(crowds, out);
  const description = { crowds: crowds.map(({ name }) => ({ name })), tables: out.tables };
  const own = crowds.flatMap(({ controller }) => saveCrowd(controller));
  return pack([toSection(description, out.written), ...own]);
}

/** By name, and then the rest in order. Two crowds with different names are never the same one. */
function matchCrowds(saved: readonly Named[], crowds: readonly Crowd[]): (Crowd | undefined)[] {
  const byName = new Map(crowds.map((crowd) => [crowd.name, crowd]));
  const left = new Set(crowds);
  const take = (crowd: Crowd | undefined): Crowd | undefined =>
    crowd && left.delete(crowd) ? crowd : undefined;
  const named = saved.map(({ name }) => (name === undefined ? undefined : take(byName.get(name))));
  // If some crowd was added or removed, a name is the only sure sign of which.
  const isSameCount = saved.length === crowds.length;
  return saved.map(({ name }, index) => {
    if (named[index]) return named[index];
    for (const crowd of left) {
      const fits = crowd.name === name || (isSameCount && (name === undefined || crowd.name === undefined));
      if (fits) return take(crowd);
    }
    return undefined;
  });
}

function labelOf({ name }: Named, index: number): string {
  return name ?? `crowd ${index + 1}`;
}

function checkMatch(
  saved: readonly Named[],
  matched: readonly (Crowd | undefined)[],
  crowds: readonly Crowd[],
): void {
  const remedy = 'Make the same crowds, with the same names or in the same order, or pass { adapt: true }.';
  const missing = matched.indexOf(undefined);
  if (missing >= 0)
    throw mismatch(
      `the engine has no crowd for the snapshot's "${labelOf(saved[missing], missing)}". ${remedy}`,
    );
  if (crowds.length === matched.length) return;
  const extra = crowds.findIndex((crowd) => !matched.includes(crowd));
  throw mismatch(`the snapshot has nothing for the engine's "${labelOf(crowds[extra], extra)}". ${remedy}`);
}

/** Says which crowd a refusal is about. */
function forCrowd<Result>(label: string, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (error instanceof Error)
      error.message = error.message.replace(/^restore: /, () => `restore: "${label}": `);
    throw error;
  }
}

function savedIds(content: Section): number[] {
  const characters = openDescription(content).tables.get(TABLES.characters);
  return Array.from({ length: characters.rows }, (_, row) => characters.get(row, CHARACTER.id));
}

export function restoreEngine(
  crowds: readonly Crowd[],
  snapshot: Uint8Array | ArrayBuffer,
  options: RestoreOptions | undefined,
): EngineReset[] {
  const adapts = checkRestoreOptions(options);
  const { version, sections } = unpack(snapshot);
  if (!isEngineSnapshot(version, sections))
    throw mismatch("the snapshot is of one crowd or character, so give it to that crowd's restore().");
  const description = parseStored(DESCRIPTION_SCHEMA, jsonOf(sections[0]));
  if (sections.length !== 1 + description.crowds.length * SECTIONS_PER_CROWD)
    throw damaged('its length is wrong');
  const matched = matchCrowds(description.crowds, crowds);
  if (!adapts) checkMatch(description.crowds, matched, crowds);
  const labels = description.crowds.map(labelOf);
  const links = checkLinks(new Tables(description.tables, sections[0].numbers), matched, labels, adapts);

  // Every crowd is checked before the first is changed.
  const restores = matched.map((crowd, index): (() => EngineReset[]) => {
    const own = sections.slice(1 + index * SECTIONS_PER_CROWD, 1 + (index + 1) * SECTIONS_PER_CROWD);
    if (!crowd) {
      const reset: EngineReset = { kind: 'crowd', name: labels[index], ids: savedIds(own[1]), crowd };
      return () => [reset];
    }
    const { controller } = crowd;
    const checked = forCrowd(labels[index], () =>
      checkSnapshot(controller, openSections(controller.program, own), adapts),
    );
    return () => restoreCrowd(controller, checked).map((reset) => ({ ...reset, crowd }));
  });
  // Without links, no despawn in one crowd reaches into another.
  for (const crowd of matched) if (crowd) clearLinks(crowd);
  return [...restores.flatMap((restore) => restore()), ...restoreLinks(links)];
}
