import type { ListenerFailure } from '../../control/events/listeners.js';
import type { Member } from '../../crowd/crowd.js';
import type { SimulationEvent } from '../../simulation/event-list.js';
import { FLAG, groupOfMember, ORDER, slotOfMember } from '../layout.js';
import type { Members } from '../members.js';
import type { Space } from '../space.js';
import { Births } from './births.js';
import { areEnemyTeams, ENEMY_EVENT } from './layout.js';
import type { Look } from './look.js';

/** A character that the GPU has named. */
export interface NamedMember extends Member {
  readonly members: Members;
  readonly team: number;
}

/** The CPU's side of a space's nearest enemies: who needs them, and whether what the GPU says of them still holds. */
export class Enemies {
  readonly births = new Births();
  readonly looks = new Map<Members, Look>();
  /** Whether the next step is to search for everyone, so that what follows does not depend on the steps before. */
  mustRestart = false;
  /** For each crowd that may have chasers, the slot of one. */
  private readonly chasers = new Map<Members, number>();

  constructor(private readonly space: Space) {}

  /** Call when an agent is told to chase its nearest enemy. */
  noteChaser(members: Members, slot: number): void {
    this.chasers.set(members, slot);
  }

  /** Whether anything needs the members' enemies in this update. */
  areNeeded(): boolean {
    const { chasers, looks, space } = this;
    for (const members of looks.keys()) if (members.isDestroyed) looks.delete(members);
    for (const [members, known] of chasers) {
      const slot = members.isDestroyed ? undefined : findChaser(members, known);
      if (slot === undefined) chasers.delete(members);
      else chasers.set(members, slot);
    }
    return chasers.size + looks.size > 0 || [...space.groups.values()].some(listensForEnemies);
  }

  /** Undefined if the character that had this name at that birth is gone. */
  find(member: number, birth: number): NamedMember | undefined {
    const members = this.space.groups.get(groupOfMember(member));
    const slot = slotOfMember(member);
    if (!members || members.crowd.poser.isDestroyed || this.births.of(members, slot) > birth)
      return undefined;
    const id = members.controller.idOf(slot);
    return id === 0 ? undefined : { members, crowd: members.crowd, id, team: members.table.sideOf(slot) };
  }

  /** The event is dropped if either character has since gone or changed sides. The GPU then finds another enemy. */
  deliver({ subject, kind, detail }: SimulationEvent): ListenerFailure | undefined {
    const own = this.find(subject, kind - ENEMY_EVENT);
    const other = this.find(detail, kind - ENEMY_EVENT);
    if (!own || !other || !areEnemyTeams(own.team, other.team)) return undefined;
    const enemy = { crowd: other.crowd, id: other.id };
    return own.members.listeners.call({ type: 'enemy', crowd: own.crowd, id: own.id, enemy });
  }
}

export const listensForEnemies = ({ listeners }: Members): boolean => listeners.has('enemy');

/** @param start The slot to try first. */
function findChaser({ table, controller }: Members, start: number): number | undefined {
  const { slotCount, idBySlot } = controller.ids;
  for (let i = 0; i < slotCount; i++) {
    const slot = (start + i) % slotCount;
    if (idBySlot[slot] !== 0 && table.get(slot, FLAG.order) === ORDER.chaseEnemy) return slot;
  }
  return undefined;
}
