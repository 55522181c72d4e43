// What the numbers in a version 1 state mean, for the parts that crowds with and without a graph share.
// This is a record of that version, and does not follow the nodes when they change.
import { StateLayout, type StateField, type StateGroup } from '../../graph/runtime/state-layout.js';

export interface Version1Layout {
  readonly layout: StateLayout;
  /** Doubles in a state. */
  readonly stateSize: number;
  /** Where each group's state starts. A fading copy holds the state from there on. */
  readonly starts: ReadonlyMap<StateGroup | undefined, number>;
  /** The graph, as its fingerprint has it. */
  readonly text: string;
}

export const HEAD_SIZE = 6;
export const FLAG = ['no', 'yes'];
export const NAMED_CURVES = ['linear', 'smooth', 'easeIn', 'easeOut'];
const ARRIVALS = ['played', 'sought', 'started'];

/** Fields that follow one another from `first` on. */
export function fieldsAt(first: number, ...fields: (string | Omit<StateField, 'at'>)[]): StateField[] {
  return fields.map((field, i) => ({
    ...(typeof field === 'string' ? { name: field } : field),
    at: first + i,
  }));
}

export function clockFields(at: number): StateField[] {
  return fieldsAt(at, 'phase', { name: 'arrival', choices: ARRIVALS });
}

export function fadeFields(at: number, curves: readonly string[]): StateField[] {
  return fieldsAt(at, { name: 'fade', role: 'fade' }, 'fadeProgress', 'fadeSeconds', {
    name: 'fadeCurve',
    choices: curves,
  });
}

export function addRoot(layout: StateLayout): StateGroup {
  const root = layout.addRoot();
  const fields = fieldsAt(2, 'speed', { name: 'isActive', choices: FLAG }, 'seed');
  root.parts.push({ kind: 'character', name: '', fields });
  return root;
}

export function version1Player(): Version1Layout {
  const layout = new StateLayout();
  const root = addRoot(layout);
  const playing = layout.addGroup({ name: 'playing', statePath: '', lifetime: 'kept' });
  const queued = layout.addGroup({ name: 'queued', statePath: '', lifetime: 'queued' });
  const clip = { name: 'clip', role: 'clip' } as const;
  root.parts.push({
    ...{ kind: 'player', name: '', inputs: [playing, queued] },
    fields: [...fieldsAt(6, { name: 'isPaused', choices: FLAG }), ...fadeFields(7, NAMED_CURVES)],
  });
  playing.parts.push({
    kind: 'clock',
    name: '',
    fields: [...fieldsAt(11, clip, 'speed'), ...clockFields(13)],
  });
  const queuedFields = fieldsAt(
    0,
    clip,
    'speed',
    'fadeSeconds',
    { name: 'fadeCurve', choices: NAMED_CURVES },
    'time',
  );
  queued.parts.push({ kind: 'clock', name: '', fields: queuedFields });
  return { layout, stateSize: 15, starts: new Map([[playing, 11]]), text: '' };
}
