// In: a snapshot's sections, of any version. Out: the snapshot in the form of the present version.
import type { Simulation } from '../simulation.js';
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

export function openSections(core: Simulation, [schema, content]: readonly Section[]): SavedCrowd {
  return { ...openDescription(content), schema: StateCodec.of(core).parseSchema(schema), isVersion1: false };
}

export function openSnapshot(core: Simulation, snapshot: Uint8Array | ArrayBuffer): SavedCrowd {
  const { version, sections } = unpack(snapshot);
  if (version === 1) return migrateVersion1(core, sections[0]);
  if (isEngineSnapshot(version, sections))
    throw mismatch('the snapshot is of a whole engine, so give it to engine.restore().');
  if (sections.length !== SECTIONS_PER_CROWD) throw damaged('its length is wrong');
  return openSections(core, sections);
}
