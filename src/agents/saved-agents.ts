// Agents in snapshots. Positions and velocities are the crowd's, so this adds the settings and the orders. The names of
// the values, of their fields and of `ORDER` are stored, and so are the numbers of `STATUS`.
import { clamp } from '../common/clamp.js';
import type { SavedValue, SavedValues } from '../common/saved-values.js';
import { createOrder, hasTarget } from './agent-table.js';
import {
  FLAG,
  groupOfMember,
  MAX_COORDINATE,
  MAX_DISTANCE,
  MAX_SPEED,
  memberOf,
  ORDER,
  slotOfMember,
  STATUS,
} from './layout.js';
import type { Members } from './members.js';
import { SavedGroups } from './routes/groups/saved-groups.js';
import { SETTINGS, type SettingName } from './settings.js';

const KIND = 'agent';
const SAVED_SETTINGS: readonly SettingName[] = [
  'radius',
  'speed',
  'acceleration',
  'priority',
  'team',
  'reach',
];

/** A character to follow or chase. It is known by id until the next update, since its crowd may be restored later. */
interface SavedTarget {
  readonly members: Members | undefined;
  readonly id: number;
  /** Of the pursuer's order. */
  readonly serial: number;
}

export class SavedAgents implements SavedValues {
  /** By the pursuer's slot. */
  private readonly restoredTargets = new Map<number, SavedTarget>();
  private readonly order = createOrder(ORDER.stop);

  private readonly groups: SavedGroups;

  constructor(private readonly members: Members) {
    this.groups = new SavedGroups(members);
  }

  isInUse(): boolean {
    return true;
  }

  values(): SavedValue[] {
    const group = { kind: KIND, ...this.groups.value() };
    return [this.settingsValue(), this.orderValue(), group, this.targetValue(), this.pushValue()];
  }

  clear(slot: number): void {
    this.members.spawned(slot);
  }

  /** By now the characters have their velocities, which the simulation starts from. */
  restored(slots: Uint32Array): void {
    for (const slot of slots) this.members.resume(slot);
    this.groups.restored();
    this.members.space.enemies.mustRestart = true;
  }

  version1Table(): undefined {
    return undefined;
  }

  /** Call in each update. Gives restored pursuers their targets. */
  findTargets(): void {
    const { members, order } = this;
    const { table, space } = members;
    for (const slot of this.restoredTargets.keys()) {
      const target = this.restoredTargetOf(slot);
      if (!target) continue;
      const targetSlot =
        target.members?.isDestroyed === false ? target.members.controller.ids.find(target.id) : -1;
      if (!target.members || targetSlot < 0) {
        space.block(memberOf(members.index, slot));
        continue;
      }
      const status = table.get(slot, FLAG.status);
      table.readOrder(slot, order).target = memberOf(target.members.index, targetSlot);
      members.setOrder(slot, order);
      table.set(slot, FLAG.status, status);
    }
    this.restoredTargets.clear();
  }

  /** Undefined if the agent has had another order since. */
  private restoredTargetOf(slot: number): SavedTarget | undefined {
    const target = this.restoredTargets.get(slot);
    return target?.serial === this.members.table.get(slot, FLAG.serial) ? target : undefined;
  }

  private setRestoredTarget(slot: number, members: Members | undefined, id: number): void {
    this.restoredTargets.set(slot, { members, id, serial: this.members.table.get(slot, FLAG.serial) });
  }

  private settingsValue(): SavedValue {
    const { members } = this;
    return {
      kind: KIND,
      name: 'settings',
      fields: SAVED_SETTINGS,
      read(slot, out, at) {
        for (const name of SAVED_SETTINGS) out[at++] = members.table.setting(slot, name);
        return true;
      },
      write(slot, numbers) {
        SAVED_SETTINGS.forEach((name, i) =>
          members.setSetting(slot, name, clamp(numbers[i], SETTINGS[name].min, SETTINGS[name].max)),
        );
      },
    };
  }

  private orderValue(): SavedValue {
    const { members, order } = this;
    return {
      kind: KIND,
      name: 'order',
      fields: ['order', 'status', 'x', 'y', 'z', 'hasYaw', 'yaw', 'distance', 'waits'],
      choices: Object.keys(ORDER),
      read(slot, out, at) {
        const { kind, x, y, z, yaw, distance } = members.table.readOrder(slot, order);
        out[at++] = kind;
        out[at++] = members.table.get(slot, FLAG.status);
        out[at++] = x;
        out[at++] = y;
        out[at++] = z;
        out[at++] = Number(!Number.isNaN(yaw));
        out[at++] = yaw || 0;
        out[at++] = distance;
        out[at] = members.updatesToWait(slot);
        return true;
      },
      write: (slot, [kind, status, x, y, z, hasYaw, yaw, distance, waits]) => {
        const limit = kind === ORDER.velocity ? MAX_SPEED : MAX_COORDINATE;
        order.kind = kind;
        order.x = clamp(x, -limit, limit);
        order.y = clamp(y, -limit, limit);
        order.z = clamp(z, -limit, limit);
        order.yaw = hasYaw ? yaw : NaN;
        order.distance = clamp(distance, 0, MAX_DISTANCE);
        // Until `findTargets`, a pursuer is its own target.
        order.target = memberOf(members.index, slot);
        members.setOrder(slot, order);
        members.table.set(slot, FLAG.status, clamp(status, 0, STATUS.idle));
        members.wait(slot, kind === ORDER.game ? 0 : clamp(waits, 0, 2));
        if (hasTarget(kind)) this.setRestoredTarget(slot, undefined, 0);
      },
    };
  }

  private targetValue(): SavedValue {
    const { table, space } = this.members;
    const groups = [...space.groups.values()];
    const indices = new Map(groups.map((group, index) => [group, index]));
    return {
      kind: KIND,
      name: 'target',
      fields: ['crowd', 'id'],
      choices: groups.map(({ crowd }, index) => crowd.name ?? `crowd ${index + 1}`),
      read: (slot, out, at) => {
        if (!hasTarget(table.get(slot, FLAG.order))) return false;
        const { target } = table.readOrder(slot, this.order);
        const restored = this.restoredTargetOf(slot);
        const members = restored ? restored.members : space.groups.get(groupOfMember(target));
        if (!members || !indices.has(members)) return false;
        out[at] = indices.get(members) as number;
        out[at + 1] = restored?.id ?? members.controller.idOf(slotOfMember(target));
        return true;
      },
      write: (slot, [crowd, id]) => {
        if (hasTarget(table.get(slot, FLAG.order))) this.setRestoredTarget(slot, groups[crowd], id);
      },
    };
  }

  private pushValue(): SavedValue {
    const { pushes } = this.members;
    return {
      kind: KIND,
      name: 'push',
      fields: ['x', 'z'],
      read(slot, out, at) {
        const push = pushes.of(slot);
        if (push) out.set(push, at);
        return push !== undefined;
      },
      write: (slot, [x, z]) =>
        pushes.add(slot, clamp(x, -MAX_SPEED, MAX_SPEED), clamp(z, -MAX_SPEED, MAX_SPEED)),
    };
  }
}
