// A blend space: its points, their weights, its triangles, and the parameters as a cursor to drag.
import Delaunator from 'delaunator';
import { html, setAttributes, setText, svg } from '../dom.js';
import { percent, shortened } from '../words.js';
import { shareMeter, type Picture, type Space } from './nodes.js';
import type { Parameters } from './parameters.js';

const SIZE = [260, 158];
const MARGIN = [38, 27];

function trianglesOf(node: Space): readonly (readonly number[])[] {
  if (node.type === 'blendSpace1D' || (node.mode ?? 'interpolated') !== 'interpolated') return [];
  if (node.triangles) return node.triangles;
  const { triangles } = new Delaunator(Float64Array.from(node.points.flatMap(([place]) => place)));
  return Array.from({ length: triangles.length / 3 }, (_, index) => [
    ...triangles.subarray(index * 3, index * 3 + 3),
  ]);
}

/** Converts between one parameter and one of the picture's axes. */
function scaleOf(
  values: number[],
  axis: number,
): { toPicture(value: number): number; toValue(at: number): number } {
  const min = Math.min(...values);
  const range = Math.max(...values) - min;
  const [start, end] = axis === 0 ? [MARGIN[0], SIZE[0] - MARGIN[0]] : [SIZE[1] - MARGIN[1], MARGIN[1]];
  const clamp = (share: number): number => Math.min(Math.max(share, 0), 1);
  return {
    toPicture: (value) => start + (end - start) * (range > 0 ? clamp((value - min) / range) : 0.5),
    toValue: (at) => min + range * clamp((at - start) / (end - start)),
  };
}

export function spacePicture(node: Space, title: string, parameters: Parameters): Picture {
  const names = node.type === 'blendSpace1D' ? [node.parameter] : node.parameters;
  const places = node.points.map(([place]) => (typeof place === 'number' ? [place, 0] : place));
  const inputs = node.points.map(([, input]) => input);
  const scales = [0, 1].map((axis) =>
    scaleOf(
      places.map((place) => place[axis]),
      axis,
    ),
  );
  const toPicture = (place: readonly number[]): number[] =>
    scales.map((scale, axis) => scale.toPicture(place[axis] ?? 0));
  const sharesIn = shareMeter(inputs);

  const spots = places.map(toPicture);
  const triangles = trianglesOf(node).map((corners) => ({
    corners,
    shape: svg('polygon', { points: corners.map((corner) => spots[corner]).join(' ') }),
  }));
  const points = inputs.map((input, index) => {
    const [x, y] = spots[index];
    const name = input.type === 'clip' ? input.clip : input.type;
    // Along a line, labels alternate above and below.
    const isAbove = names.length === 1 ? index % 2 === 0 : y < SIZE[1] / 2;
    const label = svg('text', { x, y: y + (isAbove ? -17 : 17) });
    const disc = svg('circle', { cx: x, cy: y }, svg('title', {}, `${name} at ${node.points[index][0]}`));
    return { name: shortened(name.slice(name.lastIndexOf('/') + 1), 12), label, disc };
  });
  const line =
    names.length === 1 &&
    svg('path', { class: 'line', d: `M${MARGIN[0]},${SIZE[1] / 2} H${SIZE[0] - MARGIN[0]}` });
  const cursor = svg('path', { class: 'cursor', d: 'M-7,0 H7 M0,-7 V7' });
  const drawing = svg(
    'svg',
    { viewBox: `0 0 ${SIZE.join(' ')}`, role: 'img', 'aria-label': `Blend space of ${names.join(' and ')}` },
    ...triangles.map(({ shape }) => shape),
    line,
    ...points.map(({ disc }) => disc),
    cursor,
    ...points.map(({ label }) => label),
  ) as SVGSVGElement;
  const drag = (event: PointerEvent): void => {
    if (event.type === 'pointerdown') drawing.setPointerCapture(event.pointerId);
    if (!drawing.hasPointerCapture(event.pointerId)) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      drawing.getScreenCTM()?.inverse(),
    );
    names.forEach((name, axis) =>
      parameters.set(name, Number(scales[axis].toValue([x, y][axis]).toPrecision(3))),
    );
  };
  drawing.addEventListener('pointerdown', drag);
  drawing.addEventListener('pointermove', drag);
  const axes = names.map((name, axis) => `${name} ${'→↑'[axis]}`).join('  ');
  const figure = html(
    'figure',
    { class: 'space' },
    html('figcaption', {}, html('span', {}, title), html('span', {}, axes)),
    drawing,
  );

  return {
    figure,
    update(clips) {
      const shares = sharesIn(clips);
      const playing = shares.flatMap((share, index) => (share > 0.005 ? [index] : []));
      points.forEach(({ name, label, disc }, index) => {
        const isPlaying = playing.includes(index);
        setAttributes(disc, { r: 3 + 7 * Math.sqrt(shares[index]), class: isPlaying && 'playing' });
        setAttributes(label, { class: isPlaying && 'playing' });
        setText(label, isPlaying ? `${name} ${percent(shares[index])}` : name);
      });
      for (const { corners, shape } of triangles)
        setAttributes(shape, {
          class: playing.length > 1 && playing.every((index) => corners.includes(index)) && 'playing',
        });
      cursor.setAttribute('transform', `translate(${toPicture(names.map((name) => parameters.get(name)))})`);
    },
  };
}
