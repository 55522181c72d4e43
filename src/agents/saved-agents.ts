// Agents in snapshots. Positions and velocities are the crowd's, so this adds the settings and the orders.
import type { SavedValue, SavedValues } from '../common/saved-values.js';
import type { Members } from './members.js';

export class SavedAgents implements SavedValues {
  constructor(private readonly members: Members) {}

  isInUse(): boolean {
    return true;
  }

  values(): SavedValue[] {
    return [];
  }

  clear(slot: number): void {
    this.members.spawned(slot);
  }

  version1Table(): undefined {
    return undefined;
  }
}
