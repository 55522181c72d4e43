// Each builder only makes plain data. It is checked when a crowd is made, or by `parseGraph`.
import { toNumbers, type Vector2Like, type Vector3Like } from '../common/vectors.js';
import type {
  AddOptions,
  Amount,
  Blend2Options,
  BlendOptions,
  BlendSpace2DOptions,
  BlendSpaceOptions,
  ClipNodeOptions,
  GraphNode,
  LocomotionOptions,
  NodeLabels,
  NodeOf,
  OneShotOptions,
  RandomChoiceOptions,
  StateMachineOptions,
  TransitionOptions,
} from './graph.js';

/**
 * Plays a clip of the crowd's library.
 *
 * @example clip('Cheer', { loop: 'none' })
 */
export function clip(
  name: string,
  options?: Omit<ClipNodeOptions, 'velocity'> & { velocity?: ClipNodeOptions['velocity'] | Vector3Like },
): GraphNode {
  const velocity =
    options?.velocity && toNumbers('clip', 'velocity', options.velocity as Vector3Like, 'vector3', 1);
  return { type: 'clip', clip: name, ...options, ...(velocity && { velocity }) } as GraphNode;
}

/** The skeleton's rest pose. As an additive input it adds nothing. */
export function restPose(options?: NodeLabels): GraphNode {
  return { type: 'rest', ...options };
}

/**
 * `a` at amount 0 and `b` at 1; amounts beyond are clamped. With a mask, `b` is a layer over `a`.
 *
 * @example blend2('aiming', clip('Walk'), clip('Aim'), { mask: { subtrees: ['Chest'] } })
 */
export function blend2(amount: Amount, a: GraphNode, b: GraphNode, options?: Blend2Options): GraphNode {
  return { type: 'blend2', amount, a, b, ...options };
}

/** `minus` at amount -1, `base` at 0 and `plus` at 1. */
export function blend3(
  amount: Amount,
  minus: GraphNode,
  base: GraphNode,
  plus: GraphNode,
  options?: BlendOptions,
): GraphNode {
  return { type: 'blend3', amount, minus, base, plus, ...options };
}

/**
 * `base`, and on top of it `amount` times the offset of `plus` from a reference pose.
 *
 * @example add2('tired', clip('Walk'), clip('Pant'), { reference: 'firstFrame' })
 */
export function add2(amount: Amount, base: GraphNode, plus: GraphNode, options?: AddOptions): GraphNode {
  return { type: 'add2', amount, base, plus, ...options };
}

/** Adds `minus` to `base` while the amount is below 0, and `plus` while it is above: a lean, for example. */
export function add3(
  amount: Amount,
  minus: GraphNode,
  base: GraphNode,
  plus: GraphNode,
  options?: AddOptions,
): GraphNode {
  return { type: 'add3', amount, minus, base, plus, ...options };
}

/** Takes `amount` times the offset of `minus` away from `base`. It undoes `add2`. */
export function sub2(amount: Amount, base: GraphNode, minus: GraphNode, options?: AddOptions): GraphNode {
  return { type: 'sub2', amount, base, minus, ...options };
}

/**
 * Plays `shot` over `base` once each time that `crowd.oneShot(name).fire(id)` is called.
 *
 * @example oneShot('wave', move, clip('Wave'), { fadeIn: 0.1, fadeOut: 0.2, mask: { subtrees: ['Chest'] } })
 */
export function oneShot(name: string, base: GraphNode, shot: GraphNode, options?: OneShotOptions): GraphNode {
  return { type: 'oneShot', name, base, shot, ...options };
}

/**
 * Plays one of several clips or nodes, which each character chooses at random when the node starts. Without
 * `weights`, a character does not make the same choice twice in a row.
 *
 * @param choices Nodes, or the names of clips.
 * @example randomChoice(['Idle', 'LookAround', 'Stretch'], { weights: [6, 3, 1], autoAdvance: true, fade: 0.3 })
 */
export function randomChoice(
  choices: readonly (GraphNode | string)[],
  options?: RandomChoiceOptions,
): GraphNode {
  const nodes = Array.isArray(choices)
    ? choices.map((choice) => (typeof choice === 'string' ? clip(choice) : choice))
    : choices;
  return { type: 'randomChoice', choices: nodes as GraphNode[], ...options };
}

/** Multiplies the passing of time in `input`: 0 pauses, and a negative scale reverses. A parameter starts at 1. */
export function timeScale(scale: Amount, input: GraphNode, options?: NodeLabels): GraphNode {
  return { type: 'timeScale', scale, input, ...options };
}

/** Lets `crowd.timeSeek(name).seek(id, seconds)` move the time of `input` alone. */
export function timeSeek(name: string, input: GraphNode, options?: NodeLabels): GraphNode {
  return { type: 'timeSeek', name, input, ...options };
}

/**
 * Plays one of several inputs, chosen by `crowd.transition(name).select(id, input)`.
 *
 * @example transition('stance', { relaxed: clip('Idle'), alert: clip('Guard') }, { fade: 0.3 })
 */
export function transition(
  name: string,
  inputs: Readonly<Record<string, GraphNode>>,
  options?: TransitionOptions,
): GraphNode {
  return { type: 'transition', name, inputs, ...options };
}

/**
 * Blends the two points on either side of a parameter. Beyond the ends, the end point plays alone.
 *
 * @example blendSpace1D('speed', [[0, clip('Idle')], [1.4, clip('Walk')], [4, clip('Run')]])
 */
export function blendSpace1D(
  parameter: string,
  points: NodeOf<'blendSpace1D'>['points'],
  options?: BlendSpaceOptions,
): GraphNode {
  return { type: 'blendSpace1D', parameter, points, ...options };
}

/**
 * Blends the corners of the triangle around two parameters. Outside all triangles, it takes the nearest
 * point on one. Points in a line blend along it.
 *
 * @example blendSpace2D(['x', 'z'], [[[0, 0], clip('Idle')], [[0, 1], clip('Walk')], [[1, 0], clip('Strafe')]])
 */
export function blendSpace2D(
  parameters: readonly [x: string, y: string],
  points: readonly (readonly [readonly [x: number, y: number] | Vector2Like, GraphNode])[],
  options?: BlendSpace2DOptions,
): GraphNode {
  const plain = Array.isArray(points) ? points.map(toPlainPoint) : points;
  return { type: 'blendSpace2D', parameters, points: plain, ...options } as GraphNode;
}

/** A graph is stored as JSON, so a vector becomes a pair of numbers. A malformed point is left for `parseGraph`. */
function toPlainPoint(point: unknown): unknown {
  if (!Array.isArray(point)) return point;
  return [toNumbers('blendSpace2D', 'each point', point[0], 'vector2', 1), ...point.slice(1)];
}

/**
 * Plays an idle and any gaits, so that the feet cover the ground at the velocity that `crowd.setMotion` gives. It measures
 * the clips itself, in place or travelling.
 *
 * @example locomotion({ idle: 'Idle', gaits: ['Walk', 'Run', 'Walk_Backward'] })
 */
export function locomotion(options: LocomotionOptions): GraphNode {
  return { type: 'locomotion', ...options };
}

/**
 * Plays one state at a time, and fades between them along its transitions.
 *
 * @example
 * stateMachine({
 *   states: { idle: clip('Idle'), cheer: clip('Cheer', { loop: 'none' }) },
 *   transitions: [
 *     { from: 'idle', to: 'cheer', fade: 0.2 },
 *     { from: 'cheer', to: 'idle', fade: 0.2, switch: 'atEnd', auto: true },
 *   ],
 * });
 */
export function stateMachine(options: StateMachineOptions): GraphNode {
  return { type: 'stateMachine', ...options };
}
