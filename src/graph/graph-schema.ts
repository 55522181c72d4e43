// The shapes in graph.ts, as a schema. schema/graph.schema.json is generated from it.
import * as v from 'valibot';
import { LOOP_MODES } from '../assets/clip.js';
import { FACINGS } from '../root-motion/clip-options.js';
import { CURVE_NAMES } from './curves.js';
import type { GraphNode } from './graph.js';
import { GRAPH_LIMITS } from './limits.js';

type Schema = v.GenericSchema;
export type ObjectSchema = v.StrictObjectSchema<v.ObjectEntries, undefined>;

export interface GraphSchemas {
  readonly graph: ObjectSchema;
  readonly nodes: Readonly<Record<GraphNode['type'], ObjectSchema>>;
  /** Shapes that recur, by the names that they have in the JSON Schema. */
  readonly parts: Readonly<Record<'parameter' | 'mask' | 'curve' | 'reference' | 'amount', Schema>>;
}

function range(min: number, max: number = GRAPH_LIMITS.number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.minValue(min), v.maxValue(max));
}

function list(item: Schema, min: number, max: number): Schema {
  return v.pipe(v.array(item), v.minLength(min), v.maxLength(max));
}

function tuple(...items: Schema[]): Schema {
  return v.strictTuple(items);
}

function object(required: Record<string, Schema>, optional: Record<string, Schema> = {}): ObjectSchema {
  const optionals = Object.entries(optional).map(([key, schema]) => [key, v.optional(schema)]);
  return v.strictObject({ ...required, ...Object.fromEntries(optionals) });
}

/** @param input The schema of a node's inputs: the union of all nodes, or anything, to check one level. */
export function graphSchemas(input: Schema): GraphSchemas {
  const name = v.pipe(v.string(), v.minLength(1));
  const names = v.array(name);
  const number = range(-GRAPH_LIMITS.number);
  const seconds = range(0);
  const flag = v.boolean();
  const amount = v.union([name, number]);
  const maskEntries = v.array(v.union([name, tuple(name, range(0, 1))]));
  const mask = object(
    {},
    { subtrees: maskEntries, joints: maskEntries, morphs: maskEntries, curves: maskEntries },
  );
  const curve = v.union([v.picklist(CURVE_NAMES), list(range(0, 1), 2, GRAPH_LIMITS.curvePoints)]);
  const reference = v.union([v.picklist(['rest', 'firstFrame']), object({ clip: name }, { time: seconds })]);
  const parameter = v.union([number, flag, v.literal('trigger')]);
  const parameters = v.record(v.string(), parameter);
  const bound = v.union([seconds, name, v.null()]);
  const corner = v.pipe(v.number(), v.integer(), v.minValue(0));
  const layout = v.unknown();
  const inputs = v.record(v.string(), input);

  const smoothing = { halfLife: seconds, smoothing: seconds };
  const variety = { randomStart: flag, speedSpread: range(0, 1) };
  const blend = {
    ...smoothing,
    ...variety,
    sync: v.picklist(['phase', 'markers', 'time', 'none']),
    markers: names,
  };
  const add = { ...smoothing, mask, reference };
  const space = { ...blend, mode: v.picklist(['interpolated', 'discrete', 'carry']), fade: seconds, curve };
  const stateTransition = object(
    { from: v.union([name, names]), to: name },
    {
      fade: seconds,
      curve,
      switch: v.picklist(['immediate', 'sync', 'syncPhase', 'atEnd']),
      auto: flag,
      when: v.pipe(name, v.maxLength(GRAPH_LIMITS.expression)),
      trigger: name,
      priority: number,
      cost: range(0),
      reset: flag,
    },
  );

  const fields: Record<GraphNode['type'], Parameters<typeof object>> = {
    clip: [
      { clip: name },
      {
        loop: v.picklist(LOOP_MODES),
        speed: number,
        section: tuple(bound, bound),
        startAt: seconds,
        velocity: v.union([v.literal('auto'), tuple(number, number, number)]),
        rootMotion: v.union([flag, object({}, { yaw: flag, facing: v.picklist(FACINGS) })]),
        ...variety,
      },
    ],
    locomotion: [
      {
        idle: v.union([name, input]),
        gaits: list(
          v.union([name, object({ clip: name }, { velocity: tuple(number, number, number) })]),
          1,
          GRAPH_LIMITS.points,
        ),
      },
      {
        halfLife: seconds,
        turns: list(v.union([name, object({ clip: name }, { yawRate: number })]), 0, GRAPH_LIMITS.points),
        turnRate: range(1e-3),
        lean: range(0, 10),
        feet: list(name, 1, GRAPH_LIMITS.points),
        footsteps: flag,
        randomStart: flag,
      },
    ],
    rest: [{}],
    blend2: [
      { amount, a: input, b: input },
      { ...blend, mask },
    ],
    blend3: [{ amount, minus: input, base: input, plus: input }, blend],
    add2: [{ amount, base: input, plus: input }, add],
    add3: [{ amount, minus: input, base: input, plus: input }, add],
    sub2: [{ amount, base: input, minus: input }, add],
    oneShot: [
      { name, base: input, shot: input },
      {
        fadeIn: seconds,
        fadeOut: seconds,
        curve,
        mode: v.picklist(['blend', 'add']),
        mask,
        reference,
        pauseBase: flag,
        autoRestart: object({}, { delay: seconds, randomDelay: seconds }),
      },
    ],
    randomChoice: [
      { choices: list(input, 1, GRAPH_LIMITS.states) },
      { ...variety, weights: v.array(range(0)), allowRepeats: flag, autoAdvance: flag, fade: seconds, curve },
    ],
    timeScale: [{ scale: amount, input }],
    timeSeek: [{ name, input }],
    transition: [
      { name, inputs },
      { start: name, fade: seconds, curve, autoAdvance: names, resume: names },
    ],
    blendSpace1D: [{ parameter: name, points: list(tuple(number, input), 1, GRAPH_LIMITS.points) }, space],
    blendSpace2D: [
      {
        parameters: tuple(name, name),
        points: list(tuple(tuple(number, number), input), 1, GRAPH_LIMITS.points),
      },
      { ...space, triangles: list(tuple(corner, corner, corner), 1, GRAPH_LIMITS.points * 2) },
    ],
    stateMachine: [
      { states: inputs },
      {
        name,
        start: name,
        transitions: list(stateTransition, 0, GRAPH_LIMITS.transitions),
        final: names,
        fade: seconds,
        curve,
        parameters,
      },
    ],
  };
  const nodes = Object.entries(fields).map(([type, [required, optional]]) => [
    type,
    object({ type: v.literal(type), ...required }, { ...optional, id: name, layout }),
  ]);
  return {
    graph: object({ version: v.literal(1), root: input }, { $schema: v.string(), parameters, layout }),
    nodes: Object.fromEntries(nodes),
    parts: { parameter, mask, curve, reference, amount },
  };
}
