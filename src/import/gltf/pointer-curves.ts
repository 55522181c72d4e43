// In: the channels of KHR_animation_pointer that move no node. Out: clips' curves, and the curves of their materials.
// This is downloaded only for a file that has such channels.
import type { ClipCurve } from '../../assets/clip.js';
import { sampleTrack } from '../../assets/sample-clip.js';
import { quote } from '../load-job.js';
import type { PointerChannel } from './clips.js';
import { isIncreasing, type Keys } from './keys.js';
import { attachCurves } from './material-curves.js';
import type { Materials } from './materials.js';
import type { Model } from './meshes.js';
import { PointerTargets, type PointerCurve, type PointerTarget } from './pointer-targets.js';
import { column, orderKeys } from './rearrange-keys.js';

type Warn = (problem: string) => void;
type Emission = Partial<Record<'factor' | 'strength', Keys>> & { target: PointerTarget };

/** For a product of two curves, which is not straight between their keys. */
const SAMPLES_PER_SECOND = 30;
const SAMPLES_PER_RANGE = 1024;

export class PointerCurves {
  private readonly targets: PointerTargets;
  /** By name: the rest value of each curve so far, so that all clips agree on it. */
  private readonly rests = new Map<string, number>();

  constructor(
    private readonly model: Model,
    private readonly materials: Materials,
  ) {
    this.targets = new PointerTargets(model.json);
  }

  /** @param delay Seconds by which the clip's other keys were moved. */
  async read(channels: readonly PointerChannel[], delay: number, warn: Warn): Promise<ClipCurve[]> {
    const curves = new Map<string, ClipCurve>();
    const emissions = new Map<number, Emission>();
    const add = async (target: PointerTarget, keys: Keys): Promise<void> => {
      for (const [i, curve] of target.curves.entries()) {
        const own = column(keys, i, target.curves.length);
        const rest = await this.register(target, curve, own);
        if (curves.has(curve.name)) warn('two channels move the same property. The first was kept');
        else curves.set(curve.name, { name: curve.name, rest, ...own });
      }
    };
    const pointers = new Set(channels.map(({ pointer }) => pointer));
    for (const channel of channels) {
      const { pointer, output } = channel;
      await this.model.json.job.pause();
      // Exporters repeat a UV animation for each texture of a material, and the main texture's moves them all.
      if (this.targets.mainTexturePointers(pointer).some((main) => pointers.has(main))) continue;
      const target = this.targets.find(pointer, this.model.accessors.width(output));
      if (!target) warn(`the channel for ${quote(pointer)} was left out, since it leads to nothing`);
      const width = target?.emission === 'strength' ? 1 : target?.curves.length;
      const keys = width && (await this.readKeys(channel, width, delay, warn));
      if (!target || !keys) continue;
      if (target.emission) {
        const material = target.material!;
        emissions.set(material, { [target.emission]: keys, ...emissions.get(material), target });
      } else await add(target, keys);
      const [{ name, effects }] = target.curves;
      if (pointer.endsWith('/visible'))
        warn(`the curve ${quote(name)} hides nothing. Pass it to setPartVisible`);
      else if (target.material !== undefined && effects.length === 0)
        warn(`the default materials do not apply the curve ${quote(name)}`);
    }
    for (const emission of emissions.values()) await add(emission.target, await this.multiply(emission));
    return [...curves.values()];
  }

  /** The first time that a curve is met, ties it to its material. Returns its rest value. */
  private async register({ material }: PointerTarget, curve: PointerCurve, keys: Keys): Promise<number> {
    const { name, effects, rest = keys.values[keys.interpolation === 'cubic' ? 1 : 0] } = curve;
    if (this.rests.has(name)) return this.rests.get(name)!;
    this.rests.set(name, rest);
    if (material !== undefined)
      await attachCurves(this.model.json, this.materials, material, () => [...effects]);
    return rest;
  }

  private async readKeys(
    channel: PointerChannel,
    width: number,
    delay: number,
    warn: Warn,
  ): Promise<Keys | void> {
    const { accessors, json } = this.model;
    const { pointer, interpolation, input, output } = channel;
    const keyCount = accessors.count(input);
    json.job.spend('tracks', width);
    json.job.spend('keys', keyCount * width);
    const fits =
      keyCount > 0 &&
      accessors.width(input) === 1 &&
      accessors.width(output) === width &&
      accessors.count(output) === keyCount * (interpolation === 'cubic' ? 3 : 1);
    if (!fits)
      return warn(`the channel for ${quote(pointer)} was left out, since its values do not match its keys`);
    const keys = {
      interpolation,
      times: await accessors.floats(input),
      values: await accessors.floats(output),
    };
    if (keys.times.some((time) => time + delay < 0))
      return warn(`the channel for ${quote(pointer)} was left out, since it starts before the clip`);
    const isOrdered = isIncreasing(keys.times);
    if (!isOrdered) warn('key times repeat or go backwards, and were put in order');
    const ordered = isOrdered && delay === 0 ? keys : orderKeys(keys, delay);
    json.job.check('seconds in a clip', ordered.times.at(-1)!);
    return ordered;
  }

  /** The keys of a material's emission, as rgb. */
  private async multiply({ target, factor, strength }: Emission): Promise<Keys> {
    const { job } = this.model.json;
    const source = this.model.json.get('materials', target.material!);
    const { emissiveStrength } = source.extensions.KHR_materials_emissive_strength;
    if (!strength) return { ...factor!, values: factor!.values.map((value) => value * emissiveStrength) };
    if (!factor) {
      const values = new Float32Array(strength.values.length * 3);
      return {
        ...strength,
        values: values.map((_, i) => strength.values[Math.floor(i / 3)] * source.emissiveFactor[i % 3]),
      };
    }
    const isStepped = factor.interpolation === 'step' && strength.interpolation === 'step';
    const end = Math.max(factor.times.at(-1)!, strength.times.at(-1)!);
    const sampleCount = isStepped ? 0 : Math.ceil(end * SAMPLES_PER_SECOND);
    job.spend('keys', sampleCount * 3);
    const grid = Float32Array.from({ length: sampleCount }, (_, i) => i / SAMPLES_PER_SECOND);
    const times = Float32Array.from(new Set([...factor.times, ...strength.times, ...grid])).sort();
    const values = new Float32Array(times.length * 3);
    const scale = new Float32Array(1);
    await job.inRanges(times.length, SAMPLES_PER_RANGE, (start, stop) => {
      for (let key = start; key < stop; key++) {
        sampleTrack({ path: 'scale', target: 0, ...factor }, times[key], values, key * 3);
        sampleTrack({ path: 'morph', target: 0, ...strength }, times[key], scale);
        for (let i = 0; i < 3; i++) values[key * 3 + i] *= scale[0];
      }
    });
    return { interpolation: isStepped ? 'step' : 'linear', times, values };
  }
}
