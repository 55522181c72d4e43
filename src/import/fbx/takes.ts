// In: a file's animation stacks, or version 6's takes. Out: for each, its time span, its layers, and which curves move
// which property.
import { quote } from '../load-job.js';
import {
  buildKeyframes,
  extractLegacyTakes,
  FBX_TIME_UNIT,
  getPropertyEntries,
  parseExtrapolation,
  type FBXAnimationLayerData,
  type FBXCurveData,
  type FBXKeyAttributes,
  type FBXNode,
} from './babylon.js';
import { append, type AnimationLink, type FbxDocument, type FbxObject } from './document.js';
import { arrayOf, child, numberAt, textAt } from './records.js';

export type CurveReader = () => FBXCurveData;

/** What one layer says about one property. */
export interface LayerCurves {
  readonly layerIndex: number;
  /** Per component, the value where it has no curve. */
  readonly defaults: readonly (number | undefined)[];
  /** Each makes the curve of one of `CHANNELS`. A curve takes an object per key, so it is made when needed. */
  readonly curveReaders: readonly CurveReader[];
}

export interface Take {
  readonly name: string;
  /** Seconds on the file's timeline. */
  readonly start: number;
  readonly end: number;
  readonly layers: readonly FBXAnimationLayerData[];
  /** By object and by property name. Only properties that some layer sets are here. */
  readonly properties: ReadonlyMap<FbxObject, ReadonlyMap<string, readonly LayerCurves[]>>;
}

/** A property of one component uses the first. */
export const CHANNELS = ['d|X', 'd|Y', 'd|Z'];
/** To evaluate a property takes time that grows with the square of its layers. */
const MAX_LAYERS = 256;
const [ADDITIVE, OVERRIDE] = [0, 1];
const LEGACY_PROPERTIES = new Map([
  ['T', 'Lcl Translation'],
  ['R', 'Lcl Rotation'],
  ['S', 'Lcl Scaling'],
]);

/** Takes without keys are left out. */
export async function readTakes(document: FbxDocument): Promise<Take[]> {
  const listed = (document.section('Takes')?.children ?? []).filter(({ name }) => name === 'Take');
  document.job.check('clips', listed.length);
  const takes: (Take | undefined)[] = [];
  if (document.stacks.length === 0)
    for (const take of listed) takes.push(await readLegacyTake(document, take));
  const listedByName = new Map(listed.map((take) => [textAt(take), take]));
  for (const stack of document.stacks)
    takes.push(await readStack(document, stack, listedByName.get(stack.name)));
  return takes.filter((take) => take !== undefined);
}

async function readStack(
  document: FbxDocument,
  stack: FbxObject,
  listed?: FBXNode,
): Promise<Take | undefined> {
  const builder = new TakeBuilder(document, stack.name);
  for (const { source: layer } of document.linksTo(stack, 'AnimationLayer')) {
    if (document.number(layer, 'Mute', 0) !== 0) continue;
    if (builder.layers.length === MAX_LAYERS)
      throw document.job.error(
        'limit-exceeded',
        `the take ${quote(stack.name)} has over ${MAX_LAYERS} layers. Merge them.`,
      );
    const layerIndex = builder.layers.push(readLayer(document, layer)) - 1;
    for (const { source: curveNode } of document.linksTo(layer, 'AnimationCurveNode')) {
      const links = document
        .linksTo(curveNode, 'AnimationCurve')
        .filter(({ source }) => keyTimes(source).length > 0)
        .slice(0, CHANNELS.length);
      const curves = readCurveNode(document, curveNode, links, layerIndex);
      for (const { target, property } of document.linksFrom(curveNode)) {
        if (!property) continue;
        if (target === layer && property === 'Weight')
          builder.layers[layerIndex].weightCurve = curves.curveReaders[0]?.();
        else
          builder.add(
            target,
            property,
            curves,
            links.length > 0 || overrides(document, target, property, curves),
          );
      }
      for (const { source } of links)
        builder.cover(keyTimes(source)[0] / FBX_TIME_UNIT, keyTimes(source).at(-1)! / FBX_TIME_UNIT);
      await document.job.pause();
    }
  }
  const span = (prefix: string): number[] =>
    ['Start', 'Stop'].map((end) => document.number(stack, prefix + end, 0));
  return builder.finish([span('Local'), span('Reference'), ...listedSpans(listed)]);
}

function readLayer(document: FbxDocument, layer?: FbxObject): FBXAnimationLayerData {
  const setting = (name: string, fallback: number): number =>
    layer ? document.number(layer, name, fallback) : fallback;
  const [weight, blendMode] = [setting('Weight', 100), setting('BlendMode', ADDITIVE)];
  const normalizedWeight = Math.min(Math.max(weight / 100, 0), 1);
  const blend = {
    blended: blendMode !== OVERRIDE,
    additive: blendMode === ADDITIVE,
    composeRotation: setting('RotationAccumulationMode', 0) === 0,
    composeScale: setting('ScaleAccumulationMode', 0) === 0,
    weight: normalizedWeight,
  };
  const unused = { name: '', curveNodes: [], unsupportedCurveNodes: [], diagnostics: [] };
  return { ...unused, weight, normalizedWeight, blendMode, blend };
}

/** A curve node lists its components as properties: `d|X`, `d|Y` and `d|Z`, or one that is named after its target. */
function readCurveNode(
  document: FbxDocument,
  curveNode: FbxObject,
  links: readonly AnimationLink[],
  layerIndex: number,
): LayerCurves {
  const component = (channel: string): number =>
    Math.max(CHANNELS.indexOf(channel.replace(/^(d\|)?/, 'd|')), 0);
  const defaults: (number | undefined)[] = [];
  for (const { name, values } of getPropertyEntries(curveNode.record)) {
    if (name.startsWith('d|') && typeof values[0] === 'number') defaults[component(name)] ??= values[0];
  }
  const curveReaders = links.map(({ source, property }, index) => {
    return () => readCurve(document, source.record, CHANNELS[property ? component(property) : index]);
  });
  return { layerIndex, defaults, curveReaders };
}

/** A curve node without curves sets a constant for its take. Most only repeat the value at rest. */
function overrides(
  document: FbxDocument,
  target: FbxObject,
  property: string,
  { defaults }: LayerCurves,
): boolean {
  if (!/^Lcl |^DeformPercent$/.test(property)) return false;
  const rest = document.vector(target, property, Number(property === 'Lcl Scaling'));
  return defaults.some((value, i) => Math.abs(value! - rest[i]) > 1e-5 * Math.max(Math.abs(rest[i]), 1));
}

function keyTimes({ record }: FbxObject): ReturnType<typeof arrayOf> {
  return arrayOf(record, 'KeyTime');
}

function readCurve({ job }: FbxDocument, record: FBXNode, channel: string): FBXCurveData {
  const [times, values, flags, data, runs] = [
    'Time',
    'ValueFloat',
    'AttrFlags',
    'AttrDataFloat',
    'AttrRefCount',
  ].map((name) => arrayOf(record, `Key${name}`));
  if (times.length !== values.length)
    throw job.damaged(`a curve has ${times.length} times and ${values.length} values`);
  job.spend('bytes of decoded data', times.length * 4);
  // Runs of keys share their attributes.
  const attributesOf = (run: number): FBXKeyAttributes => {
    const float = (index: number): number => data[run * 4 + index] || 0;
    return { flags: flags[run] ?? 0, data: [float(0), float(1), float(2), float(3)] };
  };
  let [run, runEnd, attributes] = [0, runs[0] ?? 1, attributesOf(0)];
  const keys = buildKeyframes(times, values, (key) => {
    while (key >= runEnd && run + 1 < flags.length) {
      attributes = attributesOf(++run);
      runEnd += runs[run] ?? 1;
    }
    return attributes;
  });
  const [preExtrapolation, postExtrapolation] = ['Pre', 'Post'].map((side) => {
    const settings = child(record, `${side}-Extrapolation`);
    return parseExtrapolation(
      child(settings, 'Type')?.properties[0]?.value,
      numberAt(child(settings, 'Repetition')),
    );
  });
  return { channel, keys, preExtrapolation, postExtrapolation };
}

async function readLegacyTake(document: FbxDocument, take: FBXNode): Promise<Take | undefined> {
  const builder = new TakeBuilder(document, textAt(take));
  builder.layers.push(readLayer(document));
  // One node at a time, so as to pause between them.
  for (const model of take.children.filter(({ name }) => name === 'Model')) {
    const nodes = [{ name: 'Takes', properties: [], children: [{ ...take, children: [model] }] }];
    const [stack] = document.interpret(`the take ${quote(textAt(take))}`, () =>
      extractLegacyTakes({ ...document.file, nodes }, document.graph, false),
    );
    const add = (id: number | null, property: string, curves: FBXCurveData[]): void => {
      const target = document.objects.get(id ?? NaN);
      if (target)
        builder.add(
          target,
          property,
          { layerIndex: 0, defaults: [], curveReaders: curves.map((curve) => () => curve) },
          true,
        );
      for (const { keys } of curves) builder.cover(keys[0].time, keys.at(-1)!.time);
    };
    for (const { targetModelId, type, curves } of stack?.curveNodes ?? [])
      add(targetModelId, LEGACY_PROPERTIES.get(type) ?? type, curves);
    for (const { targetId, type, curves } of stack?.unsupportedCurveNodes ?? []) add(targetId, type, curves);
    await document.job.pause();
  }
  return builder.finish(listedSpans(take));
}

function listedSpans(take: FBXNode | undefined): number[][] {
  return ['LocalTime', 'ReferenceTime'].map((name) =>
    [0, 1].map((index) => numberAt(child(take, name), index) ?? 0),
  );
}

class TakeBuilder {
  readonly layers: FBXAnimationLayerData[] = [];
  private readonly properties = new Map<FbxObject, Map<string, LayerCurves[]>>();
  private readonly effective = new Set<LayerCurves>();
  private firstKey = Infinity;
  private lastKey = -Infinity;

  constructor(
    private readonly document: FbxDocument,
    private readonly name: string,
  ) {}

  add(target: FbxObject, property: string, curves: LayerCurves, isSet: boolean): void {
    // Takes can share layers, so a small file can describe very many of these.
    this.document.job.spend('bytes of decoded data', 256);
    if (!this.properties.has(target)) this.properties.set(target, new Map());
    append(this.properties.get(target)!, property, curves);
    if (isSet) this.effective.add(curves);
  }

  /** Notes the times of a curve's first and last keys. */
  cover(first: number, last: number): void {
    this.firstKey = Math.min(this.firstKey, first);
    this.lastKey = Math.max(this.lastKey, last);
  }

  /** `spans` are the take's own statements of its start and end, in ticks, the most trusted first. */
  finish(spans: readonly number[][]): Take | undefined {
    const { name, layers, properties, firstKey, lastKey } = this;
    const { job } = this.document;
    if (firstKey === Infinity) return undefined;
    for (const [target, byName] of properties) {
      for (const [property, list] of byName)
        if (!list.some((curves) => this.effective.has(curves))) byName.delete(property);
      if (byName.size === 0) properties.delete(target);
    }
    const [start, end] = spans
      .map((span) => span.map((ticks) => ticks / FBX_TIME_UNIT))
      .find(([from, to]) => from < to && from <= lastKey && to >= firstKey) ?? [firstKey, lastKey];
    if (!(end >= start)) throw job.damaged(`the keys of the take ${quote(name)} are out of order`);
    job.check('seconds in a clip', end - start);
    return { name, start, end, layers, properties };
  }
}
