// The options of ModifierHandle's methods.

export interface InputOptions {
  /** True: the value lasts for the next pose only. Default false. */
  once?: boolean;
}

export interface TargetOptions extends InputOptions {
  /** Default 'world'. 'local', relative to the joint's parent, is for `boneOverride`. */
  space?: 'world' | 'model' | 'local';
  /** Which of the modifier's targets. Default: its first point for `setTarget`, its first rotation for `setRotation`. */
  target?: string;
}

export interface FollowOptions {
  /** In the joint's own space. Default none. */
  offset?: ArrayLike<number>;
  /** Which of the modifier's targets. Default: its first. */
  target?: string;
}

export interface TargetBufferOptions {
  /** Default 'world'. */
  space?: 'world' | 'model';
  /** Bytes from one slot's entry to the next. Default 16, as in an `array<vec3f>` or `array<vec4f>`. */
  stride?: number;
  /** By target name: where in an entry its three floats lie (four for a rotation). Default: the first target at 0. */
  offsets?: Readonly<Record<string, number>>;
}

export interface InfluenceOptions {
  /** Seconds to fade from the current influence. Default 0. */
  fade?: number;
  /** Default 'linear'. 'inertial' starts at the velocity that the influence has, and ends at rest. */
  curve?: 'linear' | 'inertial';
}
