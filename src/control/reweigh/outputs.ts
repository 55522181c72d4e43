// In: a batch with its clips' weights and times. Out: all that `Scheduler` leaves behind after a full evaluation.
import { ALIVE, BLEND_ENTRY, BLEND_LIST } from '../../blend-list/layout.js';
import type { RowTable } from '../../common/row-table.js';
import { MAX_ACTIVE } from '../../graph/nodes/active-inputs.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import { PLAYING_CLIP } from '../../graph/runtime/clip-time.js';
import type { Controller } from '../controller.js';
import { CURSOR, seekCursor } from '../events/event-cursor.js';
import type { RootMotionAccumulator } from '../motion/root-motion-accumulator.js';
import type { Batch } from './batch.js';
import type { BlendPasses } from './blend-passes.js';

export function storeResults(
  batch: Batch,
  blend: BlendPasses,
  controller: Controller,
  blendLists: RowTable,
): void {
  storeStates(batch, controller);
  writeBlendLists(batch, blend, controller, blendLists);
  startCursors(batch, blend, controller);
  if (controller.rootMotion) startRootMotion(batch, blend, controller, controller.rootMotion);
}

function storeStates(batch: Batch, { evaluator: { states, program }, scheduler }: Controller): void {
  const { state, slots, heads, rampsEnds, validFor, isRefused, count } = batch;
  for (let row = 0; row < count; row++) {
    const head = heads[row];
    if (isRefused[row] === 1) {
      // The state has been carried forward, and expires where it now is.
      state[head + HEAD.validFor] = 0;
      states.setEnd(slots[row], head + program.stateSize);
      continue;
    }
    const seconds = (state[head + HEAD.validFor] = Math.max(validFor[row], 0));
    states.setEnd(slots[row], rampsEnds[row]);
    scheduler.setEvaluated(slots[row], state[head + HEAD.evaluatedAt], seconds);
  }
}

function writeBlendLists(
  batch: Batch,
  { active, clips }: BlendPasses,
  { clock }: Controller,
  blendLists: RowTable,
): void {
  const { state, slots, heads, phases, rates, isRefused, count } = batch;
  const { inputs, weights, slopes, counts } = active;
  const { u32, f32, stride } = blendLists;
  for (let row = 0; row < count; row++) {
    if (isRefused[row] === 1) continue;
    const list = slots[row] * stride;
    let at = list + BLEND_LIST.words;
    for (let cell = row * MAX_ACTIVE, end = cell + counts[row]; cell < end; cell++, at += BLEND_ENTRY.words) {
      const { code, instance } = clips[inputs[cell]];
      u32[at + BLEND_ENTRY.code] = code;
      f32[at + BLEND_ENTRY.time] = phases[cell] * instance.period;
      f32[at + BLEND_ENTRY.rate] = rates[cell] * instance.period;
      f32[at + BLEND_ENTRY.weight] = weights[cell];
      f32[at + BLEND_ENTRY.slope] = slopes[cell];
      u32[at + BLEND_ENTRY.drivers] = 0;
    }
    u32[list + BLEND_LIST.count] = counts[row] | ALIVE;
    u32[list + BLEND_LIST.stamp] = clock.stampAt(state[heads[row] + HEAD.evaluatedAt]);
    blendLists.touch(slots[row], at - list);
  }
}

function startCursors(batch: Batch, { active, clips }: BlendPasses, controller: Controller): void {
  const { state, slots, heads, phases, rates, isRefused, count } = batch;
  const { inputs, weights, slopes, counts, dominant } = active;
  const { dispatcher, scheduler, evaluator } = controller;
  const { cursors, isObserved } = dispatcher;
  const firesAll = evaluator.context.clipEvents === 'all';
  const firesDominant = evaluator.context.clipEvents === 'dominant';
  for (let row = 0; row < count; row++) {
    if (isRefused[row] === 1) continue;
    const first = firesAll ? row * MAX_ACTIVE : dominant[row];
    const end = first + (firesAll ? counts[row] : Number(firesDominant));
    const startedAt = state[heads[row] + HEAD.evaluatedAt];
    let at = cursors.resize(slots[row], (end - first) * CURSOR.size);
    let nextEventAt = Infinity;
    const { numbers } = cursors;
    for (let cell = first; cell < end; cell++) {
      if (rates[cell] === 0) continue;
      const { instance } = clips[inputs[cell]];
      numbers[at + PLAYING_CLIP.instance] = instance.id;
      numbers[at + PLAYING_CLIP.phase] = phases[cell];
      numbers[at + PLAYING_CLIP.rate] = rates[cell];
      numbers[at + PLAYING_CLIP.weight] = weights[cell];
      numbers[at + PLAYING_CLIP.slope] = slopes[cell];
      numbers[at + CURSOR.startedAt] = startedAt;
      numbers[at + CURSOR.leftAt] = Infinity;
      numbers[at + CURSOR.silentKeys] = 0;
      seekCursor(numbers, at, instance, startedAt);
      if (isObserved && numbers[at + CURSOR.nextAt] < nextEventAt) nextEventAt = numbers[at + CURSOR.nextAt];
      at += CURSOR.size;
    }
    cursors.setEnd(slots[row], at);
    scheduler.sleepUntil(slots[row], nextEventAt);
  }
}

/** Root motion takes one character at a time, from the crowd's context. */
function startRootMotion(
  batch: Batch,
  { active, clips }: BlendPasses,
  { evaluator: { context } }: Controller,
  rootMotion: RootMotionAccumulator,
): void {
  const { state, slots, heads, phases, rates, isRefused, count } = batch;
  const { inputs, weights, slopes, counts } = active;
  for (let row = 0; row < count; row++) {
    if (isRefused[row] === 1) continue;
    const time = (context.state[HEAD.evaluatedAt] = state[heads[row] + HEAD.evaluatedAt]);
    context.state[HEAD.validFor] = state[heads[row] + HEAD.validFor];
    context.slot = slots[row];
    context.motionSources.count = 0;
    for (let cell = row * MAX_ACTIVE, end = cell + counts[row]; cell < end; cell++) {
      const { instance } = clips[inputs[cell]];
      if (instance.motion === undefined || rates[cell] === 0) continue;
      const source = context.motionSources.add();
      source.instance = instance.id;
      source.phase = phases[cell];
      source.rate = rates[cell];
      source.weight = weights[cell];
      source.slope = slopes[cell];
    }
    rootMotion.accumulate(slots[row], time);
    rootMotion.start(context, time);
  }
}
