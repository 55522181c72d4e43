import type { ClipCurve, Track } from './clip.js';
import { linkExpressions, type Expression, type ExpressionOptions } from './expression.js';
import { mixMorphTracks, withExpressionCurves, type MorphSource } from './morph-tracks.js';

/** A skeleton's expressions. Clips reach the mixing of their tracks through this, so other pages do not download it. */
export class ExpressionSet {
  readonly byName: ReadonlyMap<string, Expression>;

  /** @param named Already checked. */
  constructor(named: ReadonlyMap<string, ExpressionOptions>) {
    this.byName = linkExpressions(named);
  }

  /** One track per morph, from tracks for morphs and for these expressions. */
  mixTracks(sources: readonly MorphSource[]): Iterable<Track> {
    return mixMorphTracks(sources);
  }

  /** A clip's own curves, and one for each of these expressions among the sources. */
  mixCurves(
    own: readonly ClipCurve[] | undefined,
    sources: readonly MorphSource[],
  ): readonly ClipCurve[] | undefined {
    return withExpressionCurves(own, sources);
  }
}
