// In: a snapshot's sections, of any version. Out: the snapshot in the form of the present version.
import type { Program } from '../../graph/runtime/program.js';
import type { Controller } from '../controller.js';
import { StateCodec } from './codec.js';
import { damaged, jsonOf, mismatch, unpack, type Section } from './container.js';
import { DESCRIPTION_SCHEMA, parseStored, type SavedCrowd } from './format.js';
import { Tables } from './tables.js';
import { migrateVersion1 } from './version-1.js';

/** A crowd has two sections. An engine has one of its own, and then two for each crowd. */
export const SECTIONS_PER_CROWD = 2;

export function isEngineSnapshot(version: number, sections: readonly Section[]): boolean {
  return version > 1 && sections.length % SECTIONS_PER_CROWD === 1;
}

/** For a crowd that is gone, and so only has its ids read. */
export function openDescription(section: Section): Pick<SavedCrowd, 'description' | 'tables'> {
  const description = parseStored(DESCRIPTION_SCHEMA, jsonOf(section));
  return { description, tables: new Tables(description.tables, section.numbers) };
}

export function openSections(program: Program, [schema, content]: readonly Section[]): SavedCrowd {
  return {
    ...openDescription(content),
    schema: StateCodec.of(program).parseSchema(schema),
    isVersion1: false,
  };
}

export function openSnapshot(
  { program, code, rootMotion }: Controller,
  snapshot: Uint8Array | ArrayBuffer,
): SavedCrowd {
  const { version, sections } = unpack(snapshot);
  if (version === 1) return migrateVersion1(sections[0], program, code.graph, rootMotion?.applies === false);
  if (isEngineSnapshot(version, sections))
    throw mismatch('the snapshot is of a whole engine, so give it to engine.restore().');
  if (sections.length !== SECTIONS_PER_CROWD) throw damaged('its length is wrong');
  return openSections(program, sections);
}
