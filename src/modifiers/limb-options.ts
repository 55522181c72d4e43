export interface LimbOptions {
  /** The joint that reaches: a hand or a foot. */
  tip: string;
  /** The elbow or knee. Default: the humanoid's, for a hand or a foot, or else the tip's parent. */
  middle?: string;
  /** The shoulder or hip. Default: the humanoid's, or else the middle joint's parent. */
  root?: string;
  /**
   * Which way the middle joint points when a straight limb has to bend, in model space at rest. Default: forward
   * for a humanoid's knee, backward for its elbow, or else the way that it is bent at rest, or else forward.
   */
  bend?: ArrayLike<number>;
}

export const LIMB_OPTIONS = ['tip', 'middle', 'root', 'bend'] as const;
