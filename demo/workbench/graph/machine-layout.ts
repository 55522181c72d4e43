// In: a machine's states and transitions. Out: boxes on a ring, and the curves between them.
import { shortened } from '../words.js';
import { statesOf, type Choice } from './nodes.js';

export interface Box {
  /** A state's name, or '*' or 'end'. */
  readonly name: string;
  readonly label: string;
  /** The centre of the box. */
  readonly x: number;
  readonly y: number;
  readonly width: number;
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  /** What triggers the transition. */
  readonly reason: string;
}

export const BOX_HEIGHT = 26;
const LETTER_WIDTH = 7;
/** How far a curve bows, so that the way there and the way back do not overlap. */
const BOW = 14;

export function arrowsOf(node: Choice): Arrow[] {
  if (node.type === 'transition') return [];
  return (node.transitions ?? []).flatMap(({ from, to, when, trigger, auto, switch: moment }) => {
    const reasons = [trigger && `trigger ${trigger}`, when, moment === 'atEnd' && 'at its end'].filter(
      Boolean,
    );
    return [from]
      .flat()
      .map((one) => ({ from: one, to, reason: reasons.join(', ') || (auto ? 'at once' : 'by travel') }));
  });
}

/** The states come first among the boxes, in order. The picture's centre is the origin. */
export function layOut(node: Choice): { boxes: Box[]; width: number; height: number } {
  const names = [
    ...new Set([
      ...statesOf(node).map(([name]) => name),
      ...arrowsOf(node).flatMap(({ from, to }) => [from, to]),
    ]),
  ];
  const labels = names.map((name) => (name === '*' ? 'any state' : shortened(name, 16)));
  const widths = labels.map((label) => Math.max(label.length * LETTER_WIDTH + 20, 56));
  const widest = Math.max(...widths);
  const across = names.length === 1 ? 0 : Math.max(88, (names.length * widest) / 5);
  const down = names.length <= 2 ? 0 : Math.max(56, names.length * 9);
  const boxes = names.map((name, index) => {
    const angle = (index / names.length) * 2 * Math.PI;
    return {
      name,
      label: labels[index],
      width: widths[index],
      x: -Math.cos(angle) * across,
      y: -Math.sin(angle) * down,
    };
  });
  return {
    boxes,
    width: Math.max(2 * across + widest + 12, 240),
    height: Math.max(2 * down + BOX_HEIGHT + 20, 158),
  };
}

/** SVG path data from one box's edge to another's. */
export function curve(from: Box, to: Box): string {
  if (from === to) return `M${from.x - 8},${from.y - BOX_HEIGHT / 2} c-6,-13 22,-13 16,-2`;
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bow = BOW / Math.hypot(dx, dy);
  const [x, y] = [from.x + dx / 2 + dy * bow, from.y + dy / 2 - dx * bow];
  const edge = (box: Box): string => {
    const share = Math.min(
      (box.width / 2 + 3) / Math.abs(x - box.x),
      (BOX_HEIGHT / 2 + 3) / Math.abs(y - box.y),
      1,
    );
    return `${box.x + (x - box.x) * share},${box.y + (y - box.y) * share}`;
  };
  return `M${edge(from)} Q${x},${y} ${edge(to)}`;
}
