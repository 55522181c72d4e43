// The program of a crowd without a graph. It needs none of the graph compiler, which such a page does not download.
import { CURVE_NAMES } from '../curves.js';
import { faderFields } from '../nodes/fader.js';
import { playedClipFields, requestFields } from '../nodes/played-clip-node.js';
import { PLAY_REQUEST, PLAYER, PlayerNode } from '../nodes/player-node.js';
import type { Program } from '../runtime/program.js';
import { characterPart, FLAG, SIGNED_RANGE, StateLayout } from '../runtime/state-layout.js';

export function compilePlayer(): Program & { readonly root: PlayerNode } {
  const root = new PlayerNode();
  return {
    root,
    stateSize: PLAYER.size,
    layout: playerLayout(root),
    parameters: new Map(),
    masks: [],
    hasAdditive: false,
    identity: '',
    stateNames: [],
    randomState: [],
    forEachRequest: root.forEachRequest,
  };
}

function playerLayout(player: PlayerNode): StateLayout {
  const layout = new StateLayout();
  const root = layout.addRoot();
  const playing = layout.addGroup({ name: 'playing', statePath: '', lifetime: 'kept', node: player.clip });
  const queued = layout.addGroup({ name: 'queued', statePath: '', lifetime: 'queued' });
  const playerFields = [
    { name: 'isPaused', at: PLAYER.isPaused, choices: FLAG },
    ...faderFields(PLAYER.fader, CURVE_NAMES),
  ];
  const queuedFields = [
    ...requestFields(0),
    { name: 'fadeSeconds', at: PLAY_REQUEST.fade, range: SIGNED_RANGE },
    { name: 'fadeCurve', at: PLAY_REQUEST.curve, choices: [...CURVE_NAMES, 'default'] },
    { name: 'time', at: PLAY_REQUEST.time, range: SIGNED_RANGE },
  ];
  root.parts.push(characterPart(), {
    kind: 'player',
    name: '',
    fields: playerFields,
    inputs: [playing, queued],
  });
  playing.parts.push({
    kind: 'clock',
    name: '',
    fields: playedClipFields(PLAYER.clip),
  });
  queued.parts.push({ kind: 'clock', name: '', fields: queuedFields });
  return layout;
}
