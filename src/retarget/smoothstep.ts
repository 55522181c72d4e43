/** Goes smoothly from 0 to 1 as `value` goes from `zero` to `one`. Either edge may be the larger. */
export function smoothstep(value: number, zero: number, one: number): number {
  const t = Math.min(Math.max((value - zero) / (one - zero), 0), 1);
  return t * t * (3 - 2 * t);
}
