import type { ModifierOptions, TargetOption } from './stack/define-modifier.js';

/** How far a joint may turn, in radians. */
export type JointLimit =
  | {
      /** The one axis that it turns about, in model space at rest. */
      hinge: ArrayLike<number>;
      /** Default -π. */
      min?: number;
      /** Default π. */
      max?: number;
    }
  | {
      /** The most that its bone may swing, to any side. 0 keeps it straight. */
      cone: number;
      /** The most that it may twist about its bone, either way. Default π. */
      twist?: number;
    };

export interface ChainTipOptions {
  /** The joint that reaches. */
  tip: string;
  /** A point in the tip's own space that reaches in its place, so that the tip turns too. Default none. */
  tipOffset?: ArrayLike<number>;
  /** For characters that are given none. Default: none, and the chain is left as animated. */
  target?: TargetOption;
}

export interface ChainSolverOptions extends ModifierOptions {
  /** The first joint that turns. It does not move. */
  root: string;
  /** The most rounds in one pose. It stops sooner when it is near enough, or small on screen. Default 32. */
  iterations?: number;
  /** Near enough, as a share of the chain's length. Default 0.001. */
  tolerance?: number;
  /** For every joint that `limits` leaves out. Default none. */
  limit?: JointLimit;
  /** By joint name. */
  limits?: Readonly<Record<string, JointLimit>>;
  /** What limits are measured from. Default 'rest'. */
  limitsFrom?: 'rest' | 'animation';
  /** 'cold', the default, starts from the animated pose. 'warm' goes on from the last solution, in fewer rounds. */
  start?: 'cold' | 'warm';
}

/** For `fabrikIk` and `ccdIk`. */
export interface ChainIkOptions extends ChainSolverOptions, ChainTipOptions {}

export const TIP_OPTIONS = ['tip', 'tipOffset', 'target'] as const;
export const SOLVER_OPTIONS = [
  'root',
  'iterations',
  'tolerance',
  'limit',
  'limits',
  'limitsFrom',
  'start',
] as const;
