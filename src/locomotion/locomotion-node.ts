import { DRIVERS, ENTRY_KIND } from '../blend-list/layout.js';
import type { LocomotionOptions } from '../graph/graph.js';
import { Node } from '../graph/nodes/node.js';
import { REST_REQUEST, type ClipInstance } from '../graph/runtime/clip-instance.js';
import type { EvaluationContext } from '../graph/runtime/evaluation-context.js';
import type { Playback } from '../graph/runtime/playback.js';
import type { Controller } from '../control/controller.js';
import type { GaitRequest } from './gait.js';
import { clipTimeAt, GAIT_ROW, phaseAt } from './gait-row.js';
import type { GaitState } from './gait-state.js';
import { GaitTable } from './gait-table.js';
import type { PlayingNodes } from './playing-nodes.js';

/** What all `locomotion` nodes of a crowd share. */
export interface SharedByNodes {
  readonly controller: Controller;
  readonly state: GaitState;
  readonly playing: PlayingNodes;
}

/**
 * Plays its idle, which is its one input, and adds a few blank entries for its gaits. The entries carry the node's own
 * weight, mask and layer. The character's gait row decides the rest before each pose, so the evaluation holds at any velocity.
 */
export class LocomotionNode extends Node {
  /** @param requests By gait: the index of its clip request. */
  constructor(
    idle: Node,
    private readonly index: number,
    readonly options: LocomotionOptions,
    private readonly gaits: readonly GaitRequest[],
    private readonly requests: readonly number[],
    private readonly shared: SharedByNodes,
  ) {
    super([idle]);
  }

  createTable(instances: readonly ClipInstance[]): GaitTable {
    return new GaitTable(this.options, this.shared.controller.character.skeleton, this.gaits, instances);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { entries } = context.blendList;
    const first = entries.count;
    this.inputs[0].evaluate(context, base, playback);
    if (playback.weight === 0 && playback.slope === 0) return;
    const tableIndex = this.refreshTable(context);
    const table = this.shared.state.tables[tableIndex];
    if (context.mode.isDry) return this.addPresentGaits(context, playback, table, first);

    const drivers = (this.index + 1) << DRIVERS.tableShift;
    for (let i = first; i < entries.count; i++)
      if (entries.items[i].instance) entries.items[i].drivers |= drivers;
    for (let rank = 1; rank <= table.maxGaits; rank++) {
      const entry = context.blendList.addSample(context.clips.instance(REST_REQUEST), playback);
      entry.kind = ENTRY_KIND.repeat;
      entry.time = entry.rate = 0;
      entry.drivers |= drivers | (rank << DRIVERS.gaitShift);
    }
    const playing = this.shared.playing.add(tableIndex, playback);
    context.blendList.overlays?.applyMasks(context, playing, playback.mask, this.gaits[0].feet[0] ?? 0);
  }

  /** Makes sure that the table for the character's clip set is of that set's present clips. Returns its index. */
  private refreshTable({ slot, clips }: EvaluationContext): number {
    const { requests } = this;
    const { state, controller } = this.shared;
    const index = controller.bank.setIndexOf(slot) * state.nodeCount + this.index;
    const instances = state.tables[index]?.instances;
    let isCurrent = instances?.length === requests.length;
    for (let i = 0; isCurrent && i < requests.length; i++)
      isCurrent = instances[i] === clips.instance(requests[i]);
    if (!isCurrent)
      state.setTable(index, this.createTable(requests.map((request) => clips.instance(request))));
    return index;
  }

  /** For `activeClips`: ordinary entries with the gaits' weights and times as of now. */
  private addPresentGaits(
    { slot, blendList }: EvaluationContext,
    playback: Playback,
    table: GaitTable,
    firstOfIdle: number,
  ): void {
    const { state, controller } = this.shared;
    const { entries } = blendList;
    state.catchUp?.(slot);
    const blend = state.solve(slot, table);
    const idle = entries.items.slice(firstOfIdle, entries.count);
    entries.count -= blend.moving === 1 && idle.every(({ instance }) => instance) ? idle.length : 0;
    for (const entry of idle) if (entry.instance) entry.weight *= 1 - blend.moving;
    const phase = phaseAt(state.rows, slot, controller.clock.stamp);
    for (let i = 0; i < blend.count; i++) {
      const gait = blend.gaits[i];
      const entry = blendList.addSample(gait.instance, playback);
      entry.weight *= blend.weight(i);
      entry.time = clipTimeAt(gait, phase);
      entry.rate = state.rows.f32[slot * GAIT_ROW.words + GAIT_ROW.rate] / gait.frequency;
    }
  }
}
