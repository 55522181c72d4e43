// A graph as users write and store it: plain JSON data. graph-schema.ts checks these shapes.
import type { LoopMode } from '../assets/clip.js';
import type { ClipRootMotionOptions } from '../root-motion/clip-options.js';

/** A parameter's name, or a constant. */
export type Amount = string | number;

/** A name, at weight 1, or a name with a weight from 0 to 1. */
export type MaskEntry = string | readonly [name: string, weight: number];

/** Which joints, morphs and curves a layer affects, and with what weight. Whatever is not named has weight 0. */
export interface Mask {
  /** Joints with all their descendants. Where subtrees overlap, the inner subtree wins. */
  subtrees?: readonly MaskEntry[];
  /** Single joints. These win over `subtrees`. */
  joints?: readonly MaskEntry[];
  /** Morphs or expressions. An expression's curve is masked with it. */
  morphs?: readonly MaskEntry[];
  curves?: readonly MaskEntry[];
}

/**
 * With 'inertial', every joint keeps its velocity at the cut, also when the fade interrupts another. The old clip slows to a
 * stop as it fades, so little of what it would have done next is seen.
 */
export type CurveName = 'linear' | 'smooth' | 'easeIn' | 'easeOut' | 'inertial';

/** How a fade's weight rises: by name, or as evenly spaced weights that start at 0 and end at 1. */
export type Curve = CurveName | readonly number[];

/** Where a part of a clip starts and ends: seconds, a marker's name, or null for the clip's own edge. */
export type Section = readonly [start: number | string | null, end: number | string | null];

/** The pose from which an additive clip's offset is taken. */
export type Reference = 'rest' | 'firstFrame' | { clip: string; time?: number };

/** Metres per second in model space, or 'auto' to measure it from the feet. */
export type Velocity = 'auto' | readonly [x: number, y: number, z: number];

/**
 * How the inputs of a blend keep time.
 * - 'phase': one shared phase, whose cycle lasts the weighted mean of the clips' lengths.
 * - 'markers': the same, but lined up at markers, such as each foot's strike.
 * - 'time': each at its own pace, running on at weight 0.
 * - 'none': each at its own pace, waiting at weight 0.
 */
export type SyncMode = 'phase' | 'markers' | 'time' | 'none';

/** What any node may have. Neither changes how the graph plays, nor which snapshots it accepts. */
export interface NodeLabels {
  /** Unique in the graph. `restore` with `adapt` uses it to find a node that was moved, or a state that was renamed. */
  id?: string;
  /** Any JSON, such as the node's position in an editor. */
  layout?: unknown;
}

/** Keeps characters that start a node together from moving in lockstep. Both are drawn anew at each start. */
export interface VarietyOptions {
  /** Starts at a random point of the cycle. Default false. */
  randomStart?: boolean;
  /** From 0 (default) to 1. At 0.1, each character plays at a speed of its own, from 10% slower to 10% faster. */
  speedSpread?: number;
}

export interface ClipNodeOptions extends NodeLabels, VarietyOptions {
  /** Default 'repeat', except in a one-shot's shot, where it is 'none'. */
  loop?: LoopMode;
  /** Default 1. A negative speed plays backward from the end. */
  speed?: number;
  /** Plays, loops and ends on this part alone. */
  section?: Section;
  /** Seconds into the clip at which it starts. In a synced blend, it shifts the clip against the others. */
  startAt?: number;
  /** Travel to add to an in-place clip, when the crowd has root motion. */
  velocity?: Velocity;
  /** When the crowd has root motion: `facing` and `yaw` for this clip alone, or false to leave its travel in its pose. */
  rootMotion?: boolean | ClipRootMotionOptions;
}

export interface SmoothingOptions extends NodeLabels {
  /** Seconds in which the blend covers half of the way to a parameter's new value. Default 0: at once. */
  halfLife?: number;
  /**
   * A time constant: seconds in which the blend covers 63% of the way.
   *
   * @deprecated Use `halfLife`, which is 0.693 times this value.
   */
  smoothing?: number;
}

export interface BlendOptions extends SmoothingOptions, VarietyOptions {
  /** Default 'phase' in a blend space, else 'none'. */
  sync?: SyncMode;
  /** For sync 'markers': one cycle's markers, in order. Default: the markers that all marked clips share. */
  markers?: readonly string[];
}

export interface Blend2Options extends BlendOptions {
  /** Limits the second input to these joints. */
  mask?: Mask;
}

export interface AddOptions extends SmoothingOptions {
  mask?: Mask;
  /** Default 'rest'. */
  reference?: Reference;
}

export interface BlendSpaceOptions extends BlendOptions {
  /**
   * 'interpolated' (default) blends the points around the parameter. 'discrete' plays the nearest alone,
   * from its start. 'carry' does too, but from the time that the previous point had reached.
   */
  mode?: 'interpolated' | 'discrete' | 'carry';
  /** Seconds of cross-fade when the nearest point changes, in 'discrete' and 'carry'. Default 0. */
  fade?: number;
  curve?: Curve;
}

export interface BlendSpace2DOptions extends BlendSpaceOptions {
  /** Three indices into the points for each. Default: the Delaunay triangles. */
  triangles?: readonly (readonly [number, number, number])[];
}

export interface OneShotOptions extends NodeLabels {
  /** Seconds. Default 0. */
  fadeIn?: number;
  /** Seconds; it ends as the shot does. Default 0. */
  fadeOut?: number;
  /** For both fades. The fade-out runs back down the curve. Default 'linear'. */
  curve?: Curve;
  /** 'blend' (default) replaces the base; 'add' adds to it. */
  mode?: 'blend' | 'add';
  mask?: Mask;
  /** For mode 'add'. Default 'rest'. */
  reference?: Reference;
  /** Holds the base's time still while the shot hides all of it. Default false. */
  pauseBase?: boolean;
  /** Once fired, fires again `delay` seconds (default 1) plus up to `randomDelay` (default 0) after each end. */
  autoRestart?: { delay?: number; randomDelay?: number };
}

export interface RandomChoiceOptions extends NodeLabels, VarietyOptions {
  /** How likely each choice is, relative to the others. Default: 1 for each. */
  weights?: readonly number[];
  /** Whether a character may make the same choice twice in a row. Default: true with `weights`, and else false. */
  allowRepeats?: boolean;
  /** True chooses again each time that a choice ends, or its cycle does. Default false: only when the node starts. */
  autoAdvance?: boolean;
  /** Seconds of cross-fade to the next choice, with `autoAdvance`. Default 0. */
  fade?: number;
  curve?: Curve;
}

export interface TransitionOptions extends NodeLabels {
  /** Default: the first input. */
  start?: string;
  /** Seconds. Default 0. */
  fade?: number;
  curve?: Curve;
  /** Inputs that switch to the next input when they end. The last switches to the first. */
  autoAdvance?: readonly string[];
  /** Inputs that resume where they were left. Other inputs restart. */
  resume?: readonly string[];
}

/** Each parameter's first value, or 'trigger' for one that is true only for an instant. */
export type ParameterDeclarations = Readonly<Record<string, number | boolean | 'trigger'>>;

/**
 * An edge between states. `travel` may use any transition. One with `auto`, `when` or `trigger` also fires by itself.
 */
export interface StateTransition {
  /** A state, several, or '*' for every state but `to`. */
  from: string | readonly string[];
  /** A state, or 'end' to finish the machine. */
  to: string;
  /** Seconds. Default: the machine's `fade`. */
  fade?: number;
  /** Default: the machine's `curve`. */
  curve?: Curve;
  /**
   * - 'immediate' (default).
   * - 'sync': at once, and the new state starts at the old state's time in seconds.
   * - 'syncPhase': at once, and at the old state's phase.
   * - 'atEnd': so that the fade ends as the old state does, or as its present cycle does if it loops.
   */
  switch?: 'immediate' | 'sync' | 'syncPhase' | 'atEnd';
  /** Fires without a `travel`. Default: true if there is a `when` or a `trigger`. */
  auto?: boolean;
  /** A condition on parameters, such as `speed > 0.5 && !crouching`. */
  when?: string;
  /** A trigger that must have been fired. This declares it. */
  trigger?: string;
  /** Of the transitions that could fire, the lowest wins, and then the first listed. Default 1. */
  priority?: number;
  /** Its cost in `travel`'s search for the cheapest path. Default 1. */
  cost?: number;
  /** False lets the new state resume where it was left. Default true. */
  reset?: boolean;
}

export interface StateMachineOptions extends NodeLabels {
  /** For `crowd.stateMachine(name)`. The main machine and the machines nested in it need no name. */
  name?: string;
  /** Default: the first state. */
  start?: string;
  /** Names may not contain '/'. */
  states: Readonly<Record<string, GraphNode>>;
  transitions?: readonly StateTransition[];
  /** States that no `travel` and no transition leaves, such as a death. Only `start` and `stop` do. */
  final?: readonly string[];
  /** Seconds, for transitions that give none and for a `travel` that finds no path. Default 0. */
  fade?: number;
  /** For the same fades. Default 'linear'. */
  curve?: Curve;
  /** Declares parameters that only conditions read. They belong to the whole graph. */
  parameters?: ParameterDeclarations;
}

/** A gait of a `locomotion` node, if its name is not enough. */
export interface GaitOptions {
  clip: string;
  /** Model space, per second, in place of the measured velocity: for a clip whose feet do not show it, such as a flight. */
  velocity?: readonly [x: number, y: number, z: number];
}

/** A turn clip of a `locomotion` node, if its name is not enough. */
export interface TurnOptions {
  clip: string;
  /** Radians per second about +Y, in place of the measured rate. */
  yawRate?: number;
}

export interface LocomotionOptions extends NodeLabels {
  /** What plays while the character stands: a clip's name, or any node. */
  idle: string | GraphNode;
  /** Clips that loop and move, in any direction and any order. */
  gaits: readonly (string | GaitOptions)[];
  /** Clips that turn on the spot, either way. They play while the character stands and its yaw changes. */
  turns?: readonly (string | TurnOptions)[];
  /** The fastest turn, in radians per second. Default 2π, but while standing no more than twice the fastest of `turns`. */
  turnRate?: number;
  /** Seconds in which the blend of gaits covers half of the way to a new velocity. Default 0.06. */
  halfLife?: number;
  /** How far the body leans into a curve, as a share of the lean that would balance it. Default 0.5. */
  lean?: number;
  /** The joints that stand on the ground, one per leg. Default: found from the skeleton. */
  feet?: readonly string[];
  /** Whether a gait fires 'footstep' as each foot lands. Default: only if its clip has no events of its own. */
  footsteps?: boolean;
  /** Starts the idle and the stride at random phases, so that a crowd is not in step. Default false. */
  randomStart?: boolean;
}

/** Any node may be the input of any other. Make them with `clip`, `blend2`, `stateMachine` and the rest. */
export type GraphNode =
  | ({ type: 'clip'; clip: string } & ClipNodeOptions)
  | ({ type: 'locomotion' } & LocomotionOptions)
  | ({ type: 'rest' } & NodeLabels)
  | ({ type: 'blend2'; amount: Amount; a: GraphNode; b: GraphNode } & Blend2Options)
  | ({ type: 'blend3'; amount: Amount; minus: GraphNode; base: GraphNode; plus: GraphNode } & BlendOptions)
  | ({ type: 'add2'; amount: Amount; base: GraphNode; plus: GraphNode } & AddOptions)
  | ({ type: 'add3'; amount: Amount; minus: GraphNode; base: GraphNode; plus: GraphNode } & AddOptions)
  | ({ type: 'sub2'; amount: Amount; base: GraphNode; minus: GraphNode } & AddOptions)
  | ({ type: 'oneShot'; name: string; base: GraphNode; shot: GraphNode } & OneShotOptions)
  | ({ type: 'randomChoice'; choices: readonly GraphNode[] } & RandomChoiceOptions)
  | ({ type: 'timeScale'; scale: Amount; input: GraphNode } & NodeLabels)
  | ({ type: 'timeSeek'; name: string; input: GraphNode } & NodeLabels)
  | ({ type: 'transition'; name: string; inputs: Readonly<Record<string, GraphNode>> } & TransitionOptions)
  | ({
      type: 'blendSpace1D';
      parameter: string;
      points: readonly (readonly [number, GraphNode])[];
    } & BlendSpaceOptions)
  | ({
      type: 'blendSpace2D';
      parameters: readonly [x: string, y: string];
      points: readonly (readonly [readonly [x: number, y: number], GraphNode])[];
    } & BlendSpace2DOptions)
  | ({ type: 'stateMachine' } & StateMachineOptions);

/** The stored form of a graph. */
export interface Graph {
  $schema?: string;
  version: 1;
  /** If given, the nodes may use no parameters but these, which catches a mistyped name. */
  parameters?: ParameterDeclarations;
  root: GraphNode;
  /** Any JSON, for an editor. It changes nothing about the graph. */
  layout?: unknown;
}

export type NodeOf<Type extends GraphNode['type']> = Extract<GraphNode, { type: Type }>;
