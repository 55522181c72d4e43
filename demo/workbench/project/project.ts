import { mapBones, type BoneMap } from 'phalanx-gpu';
import { suggestGraph } from '../graph/suggest-graph.js';
import { bonesOf, isSample, type Asset } from './asset.js';
import { makeCast, type Cast } from './cast.js';

/** The open files, and whose clips play on which character. It needs no GPU. After a change, call `recast`. */
export class Project {
  assets: Asset[] = [];
  /** The asset that the viewport shows. */
  subject: Asset | undefined;
  /** The assets whose clips the subject plays too. */
  readonly lenders = new Set<Asset>();
  pinFeet = false;
  /** As of the last `recast` that finished. */
  cast: Cast | undefined;
  private work = new AbortController();

  constructor(private readonly onCast: (cast: Cast, previous?: Cast) => void) {}

  /** A motion lends its clips, and any other file goes on show. It replaces an open file of the same name. */
  add(asset: Asset): void {
    const old = this.assets.find((other) => other.name === asset.name && !isSample(other));
    if (old) {
      asset.graphText = old.graphText;
      this.remove(old);
    }
    this.assets.push(asset);
    const { meshes, clips } = asset.character;
    // A VRMA may carry the model that it was made on.
    const isMotion = clips.size > 0 && (meshes.length === 0 || /\.vrma$/i.test(asset.name));
    if (isMotion && this.subject) this.lenders.add(asset);
    else this.show(asset);
  }

  remove(asset: Asset): void {
    this.assets = this.assets.filter((other) => other !== asset);
    this.lenders.delete(asset);
    if (this.subject === asset)
      this.subject = this.assets.findLast(({ character }) => character.meshes.length > 0) ?? this.assets[0];
  }

  /** A humanoid with no clips of its own borrows the sample's, so that there is something to see. */
  show(asset: Asset): void {
    if (asset === this.subject) return;
    this.subject = asset;
    const sample = this.assets.find(isSample);
    if (!sample) return;
    const borrows = asset.character.clips.size === 0 && bonesOf(asset).missingBones.length === 0;
    if (borrows) this.lenders.add(sample);
    else this.lenders.delete(sample);
  }

  /** Any other bone that was mapped to the joint is unmapped. */
  assignBone(asset: Asset, bone: string, joint: string | null): void {
    const kept = Object.entries(asset.corrections).filter(([, other]) => joint === null || other !== joint);
    asset.corrections = { ...Object.fromEntries(kept), [bone]: joint };
  }

  /** Applies a saved map to the subject, and to the latest lender. Throws, changing nothing, if it does not fit them. */
  applyBoneMap({ source, target }: BoneMap): void {
    const sides = [
      [this.subject, target],
      [[...this.lenders].at(-1), source],
    ] as const;
    for (const [asset, overrides] of sides) if (asset) mapBones(asset.character, { overrides });
    for (const [asset, overrides] of sides) {
      if (!asset) continue;
      const detected = mapBones(asset.character).bones;
      asset.corrections = Object.fromEntries(
        Object.entries(overrides).filter(([bone, joint]) => detected[bone] !== joint),
      );
    }
  }

  get graphText(): string {
    const { cast } = this;
    return cast
      ? (cast.subject.graphText ?? suggestGraph(cast.character.clips.names, isSample(cast.subject)))
      : '';
  }

  /** Undefined goes back to the suggested graph. */
  set graphText(text: string | undefined) {
    if (this.cast) this.cast.subject.graphText = text;
  }

  /** Retargets the lenders' clips. A later call cancels this call, which then changes nothing. */
  async recast(): Promise<void> {
    this.work.abort();
    const { signal } = (this.work = new AbortController());
    const { subject } = this;
    if (!subject) return;
    const lenders = [...this.lenders].filter((lender) => lender !== subject);
    const cast = await makeCast(subject, lenders, this.pinFeet, signal).catch((error) => {
      if (!signal.aborted) throw error;
    });
    if (!cast || signal.aborted) return;
    const previous = this.cast;
    this.cast = cast;
    this.onCast(cast, previous);
  }
}
