// In: the event keys of two clips of one sync group. Out: the pairs of keys that are the same event, such as the left
// footstep of a walk and of a run.

/** Cycles. It stands for the period of a clip that does not loop. */
export const NO_LOOP = 2 ** 20;

export interface GroupKey {
  /** Index into the clip instance's `eventKeys`. */
  readonly index: number;
  readonly name: string;
  /** The group's phase when the clip reaches the key. */
  readonly phase: number;
}

/** A clip's own event keys, as its sync group meets them. */
export interface GroupKeys {
  readonly keys: readonly GroupKey[];
  /** The whole number of the group's cycles after which the keys come again, or `NO_LOOP`. */
  readonly period: number;
  /** Within this phase of a key, the group has reached the key. */
  readonly tolerance: number;
}

export interface KeyPairs {
  /** The phases in a pair are close together, and may lie outside the period. */
  readonly pairs: readonly (readonly [from: GroupKey, to: GroupKey])[];
  /** Cycles after which the pairs come again. */
  readonly period: number;
}

/**
 * Keys pair up if both clips have their name equally often. They keep their order, so a left step pairs with the left
 * step on the same side as a right step does, even if one clip starts on the other foot.
 */
export function pairKeys(from: GroupKeys, to: GroupKeys): KeyPairs {
  const loops = from.period !== NO_LOOP;
  if (loops !== (to.period !== NO_LOOP)) return { pairs: [], period: 1 };
  const period = from.period === to.period ? from.period : from.period * to.period;
  const series = [...new Set(from.keys.map(({ name }) => name))]
    .map((name) => [from, to].map((clip) => keysNamed(clip, name, period)))
    .filter(([own, other]) => own.length === other.length)
    .map(([own, other]) => ({ own, other, lag: meanPhase(other) - meanPhase(own) }));

  // The lag that is usual between the two clips: a mean on the circle of each name's shortest lag.
  let [sine, cosine] = [0, 0];
  for (const { own, lag } of series) {
    const spacing = period / own.length;
    const angle = (2 * Math.PI * (lag - Math.round(lag / spacing) * spacing)) / period;
    sine += own.length * Math.sin(angle);
    cosine += own.length * Math.cos(angle);
  }
  const usualLag = (Math.atan2(sine, cosine) / (2 * Math.PI)) * period;

  const pairs = series.flatMap(({ own, other, lag }) => {
    const shift = loops ? Math.round(((usualLag - lag) * own.length) / period) : 0;
    return own.map((key, i) => {
      const periods = Math.floor((i + shift) / own.length);
      const partner = other[i + shift - periods * own.length];
      return [key, { ...partner, phase: partner.phase + periods * period }] as const;
    });
  });
  return { pairs, period };
}

export function reversePairs({ pairs, period }: KeyPairs): KeyPairs {
  return { pairs: pairs.map(([from, to]) => [to, from]), period };
}

/** In order of phase, through one period of the pairs. */
function keysNamed(clip: GroupKeys, name: string, period: number): GroupKey[] {
  const keys = clip.keys.filter((key) => key.name === name);
  const firstPhase = ({ phase }: GroupKey): number =>
    period === NO_LOOP ? phase : phase - Math.floor(phase / clip.period) * clip.period;
  return Array.from({ length: period / clip.period }, (_, repeat) =>
    keys.map((key) => ({ ...key, phase: firstPhase(key) + repeat * clip.period })),
  )
    .flat()
    .sort((a, b) => a.phase - b.phase);
}

function meanPhase(keys: readonly GroupKey[]): number {
  return keys.reduce((sum, { phase }) => sum + phase, 0) / keys.length;
}
