// A graph to start from, guessed from the names of a character's clips.
import {
  blendSpace1D,
  blendSpace2D,
  clip,
  parseGraph,
  restPose,
  stateMachine,
  type Graph,
  type GraphNode,
  type StateTransition,
} from 'phalanx-gpu';
import { formatJson } from './format-json.js';

const ACTIONS = {
  jump: /jump(?!.*(idle|loop|start|land))/i,
  wave: /wave|cheer|dance/i,
  attack: /attack|punch|kick/i,
};
const MAX_OTHER_STATES = 4;

export function suggestGraph(clips: readonly string[], isSample: boolean): string {
  return `${formatJson(isSample ? sampleGraph() : guessGraph(clips))}\n`;
}

function sampleGraph(): Graph {
  const once = { loop: 'none' } as const;
  const root = stateMachine({
    fade: 0.25,
    curve: 'inertial',
    states: {
      move: blendSpace2D(
        ['speed', 'air'],
        [
          [[0, 0], clip('idle')],
          [[1.5, 0], clip('walk')],
          [[4, 0], clip('run')],
          [[2, 1], clip('fall')],
        ],
        { halfLife: 0.1 },
      ),
      jump: clip('jump', once),
      land: clip('land', once),
      roll: clip('roll', once),
    },
    transitions: [
      { from: 'move', to: 'jump', trigger: 'jump' },
      { from: 'move', to: 'roll', trigger: 'roll' },
      { from: 'jump', to: 'land', switch: 'atEnd', auto: true },
      { from: ['land', 'roll'], to: 'move', switch: 'atEnd', auto: true },
    ],
  });
  return { version: 1, parameters: { speed: 1.8, air: 0, jump: 'trigger', roll: 'trigger' }, root };
}

function guessGraph(clips: readonly string[]): Graph {
  const ownName = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
  // Of several that match, the one with the shortest name is the plainest.
  const byLength = [...clips].sort((a, b) => ownName(a).length - ownName(b).length);
  const find = (pattern: RegExp): string | undefined => byLength.find((name) => pattern.test(ownName(name)));
  const move = guessLocomotion(find);
  const states: Record<string, GraphNode> = move ? { move } : {};
  const transitions: StateTransition[] = [];
  for (const [name, pattern] of move ? Object.entries(ACTIONS) : []) {
    const found = find(pattern);
    if (!found) continue;
    states[name] = clip(found, { loop: 'none' });
    transitions.push(
      { from: 'move', to: name, trigger: name },
      { from: name, to: 'move', switch: 'atEnd', auto: true },
    );
  }
  if (!move)
    clips.slice(0, MAX_OTHER_STATES).forEach((name, index) => (states[`state${index + 1}`] = clip(name)));
  return parseGraph(
    clips.length > 0 ? stateMachine({ fade: 0.25, curve: 'inertial', states, transitions }) : restPose(),
  );
}

function guessLocomotion(find: (pattern: RegExp) => string | undefined): GraphNode | undefined {
  const points = <Place>(wanted: [Place, RegExp][]): [Place, GraphNode][] =>
    wanted.flatMap(([place, pattern]) => {
      const name = find(pattern);
      return name ? [[place, clip(name)]] : [];
    });
  const gaits = points([
    [0, /idle|survey/i],
    [1.5, /walk(?!.*(back|left|right))/i],
    [4, /(run|jog)(?!.*(back|left|right))/i],
  ]);
  const sideways = points<[number, number]>([
    [[-3, 0], /strafe.*left/i],
    [[3, 0], /strafe.*right/i],
    [[0, -1.5], /(walk|run).*back/i],
  ]);
  if (gaits.length < 2) return undefined;
  if (sideways.length < 2) return blendSpace1D('speed', gaits, { halfLife: 0.1 });
  const ahead = gaits.map(([speed, node]): [[number, number], GraphNode] => [[0, speed], node]);
  return blendSpace2D(['side', 'speed'], [...ahead, ...sideways], { halfLife: 0.1 });
}
