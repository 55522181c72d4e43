// A state machine: each state is filled by its share of the pose, and a fade's progress is drawn along its arrow.
import type { Crowd } from 'phalanx-gpu';
import { html, setAttributes, setText, svg } from '../dom.js';
import type { Show } from '../stage/show.js';
import { percent } from '../words.js';
import { arrowsOf, BOX_HEIGHT, curve, layOut, type Box } from './machine-layout.js';
import { shareMeter, statesOf, type Choice, type Picture, type Placed } from './nodes.js';

interface Remote {
  current(): string | undefined;
  goTo(state: string): void;
}

/** Undefined for a machine that has no name, and that no path of states leads to. */
function remoteOf(
  node: Choice,
  above: Placed['states'],
  { crowd, ids }: { crowd: Crowd; ids: number[] },
): Remote | undefined {
  if (node.type === 'transition') {
    const handle = crowd.transition(node.name);
    return { current: () => handle.selected(ids[0]), goTo: (state) => handle.select(ids, state) };
  }
  const owner =
    node.name === undefined ? above.findLastIndex(({ machine }) => machine.name !== undefined) : above.length;
  const named = above[owner]?.machine ?? node;
  if (named.type === 'transition') return undefined;
  const handle = crowd.stateMachine(named.name);
  const prefix = above
    .slice(Math.max(owner, 0))
    .map(({ state }) => `${state}/`)
    .join('');
  if (!statesOf(node).every(([state]) => handle.states.includes(prefix + state))) return undefined;
  const current = (): string | undefined => {
    const path = handle.state(ids[0]);
    return path?.startsWith(prefix) ? path.slice(prefix.length).split('/')[0] : undefined;
  };
  return {
    current,
    // No travel leaves a final state, but a click should.
    goTo: (state) => handle[node.final?.includes(current() ?? '') ? 'start' : 'travel'](ids, prefix + state),
  };
}

function drawBox(
  { name, label, x, y, width }: Box,
  isState: boolean,
  remote?: Remote,
): { group: SVGElement; fill: SVGElement } {
  const shape = { x: x - width / 2, y: y - BOX_HEIGHT / 2, height: BOX_HEIGHT, rx: 5 };
  const fill = svg('rect', { ...shape, class: 'share', width: 0 });
  const group = svg(
    'g',
    { class: isState ? 'state' : 'state unreal', 'data-state': name },
    svg('rect', { ...shape, width }),
    fill,
    svg('text', { x, y }, label),
  );
  if (isState && remote) {
    setAttributes(group, { role: 'button', tabindex: 0, onclick: () => remote.goTo(name) });
    group.prepend(svg('title', {}, `Go to ${name}`));
    group.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      remote.goTo(name);
    });
  }
  return { group, fill };
}

export function machinePicture(node: Choice, above: Placed['states'], title: string, show: Show): Picture {
  const states = statesOf(node);
  const sharesIn = shareMeter(states.map(([, input]) => input));
  const remote = remoteOf(node, above, show);
  const { boxes, width, height } = layOut(node);
  const boxOf = (name: string): Box => boxes.find((box) => box.name === name)!;
  const drawn = boxes.map((box, index) => drawBox(box, index < states.length, remote));
  const arrows = arrowsOf(node).map(({ from, to, reason }) =>
    svg(
      'path',
      { class: 'arrow', d: curve(boxOf(from), boxOf(to)), 'marker-end': 'url(#arrowhead)' },
      svg('title', {}, `${from} → ${to}: ${reason}`),
    ),
  );
  const arrowhead = svg(
    'marker',
    {
      id: 'arrowhead',
      viewBox: '0 0 8 8',
      refX: 7,
      refY: 4,
      markerWidth: 6,
      markerHeight: 6,
      orient: 'auto',
    },
    svg('path', { d: 'M0,0 8,4 0,8z' }),
  );
  const fade = svg('path', { class: 'fade', pathLength: 1 });
  const status = html('span', { class: 'status' });
  const figure = html(
    'figure',
    { class: 'machine' },
    html('figcaption', {}, html('span', {}, title), status),
    svg(
      'svg',
      { viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`, role: 'group', 'aria-label': title },
      arrowhead,
      ...arrows,
      fade,
      ...drawn.map(({ group }) => group),
    ),
  );
  // A large machine keeps its text legible, and scrolls.
  if (boxes.length > 8) figure.style.cssText = `flex: none; width: ${width}px; height: ${height + 30}px`;

  return {
    figure,
    update(clips) {
      const shares = sharesIn(clips);
      const heaviest = (except: number): number =>
        shares.reduce(
          (best, share, index) => (index !== except && share > (shares[best] ?? 0) ? index : best),
          -1,
        );
      const name = remote?.current();
      const current = remote ? states.findIndex(([state]) => state === name) : heaviest(-1);
      const leaving = current < 0 ? -1 : heaviest(current);
      shares.forEach((share, index) => {
        drawn[index].fill.setAttribute('width', String(share * boxes[index].width));
        setAttributes(drawn[index].group, { 'aria-current': index === current && 'true' });
      });
      setAttributes(fade, {
        d: leaving >= 0 && curve(boxes[leaving], boxes[current]),
        'stroke-dasharray': `${shares[current] ?? 0} 1`,
      });
      const now = boxes[current]?.name ?? 'not running';
      setText(status, leaving < 0 ? now : `${boxes[leaving].name} → ${now} ${percent(shares[current])}`);
    },
  };
}
