// Buffers by the names that shaders give them. A kernel keeps a bind group for each `Bindings` object, so code that runs
// in every frame makes these objects once, and combines them with `joinBindings`.

/** Anything that holds a buffer. The buffer is looked up at each dispatch, so it may be replaced in between. */
export interface Binding {
  readonly buffer: GPUBuffer | undefined;
  /** In bytes. Default: the whole buffer. */
  readonly offset?: number;
  readonly size?: number;
}

/** A kernel ignores the names that it does not declare. */
export type Bindings = Readonly<Record<string, Binding>>;

const joined = new WeakMap<Bindings, WeakMap<Bindings, Bindings>>();

/** The bindings of both, with those of `second` winning. The same two objects always give the same object. */
export function joinBindings(first: Bindings, second: Bindings): Bindings {
  let bySecond = joined.get(first);
  if (!bySecond) joined.set(first, (bySecond = new WeakMap()));
  let both = bySecond.get(second);
  if (!both) bySecond.set(second, (both = { ...first, ...second }));
  return both;
}
