import type { Character } from '../assets/character.js';
import { LOOP_MODES, type Clip, type LoopMode } from '../assets/clip.js';
import { checkChoice, checkInteger, checkNumber, checkOptions } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { RowTable } from '../common/row-table.js';
import { ClipSlots } from '../recipe/clip-slots.js';
import { ALIVE, clockStamp, PLACEMENT, RECIPE, sampleCode, STEP, STEP_KIND } from '../recipe/layout.js';
import type { PoseSource } from '../recipe/pose-source.js';
import { grown } from './grow.js';
import { MOST_CHARACTERS, Roster, type Ids } from './roster.js';
import { applyTransform, checkTransform, PLACE, resetPlace, type Transform } from './transform.js';

export interface ControllerOptions {
  character: Character;
  /** The most samples and mask gates in one character's pose. Default 16. */
  mostSteps?: number;
}

/** @internal */
export const CONTROLLER_OPTIONS: readonly string[] = ['character', 'mostSteps'];

export interface PlayOptions {
  fade?: number;
  loop?: LoopMode;
  speed?: number;
  /** Seconds into the clip. */
  time?: number;
}

/** @internal */
export interface SlotListener {
  spawned(slot: number): void;
  despawned(slot: number): void;
}

interface Voice {
  clip: Clip;
  id: number;
  loop: LoopMode;
  speed: number;
  time: number;
  weight: number;
  slope: number;
}

/** The animation state of every character in a crowd. */
export class CrowdController {
  readonly character: Character;
  /** @internal */
  readonly slotListeners: SlotListener[] = [];
  private readonly roster = new Roster();
  private readonly tables;
  private places = new Float64Array(0);
  private readonly voices: Voice[][] = [];
  private isShutDown = false;

  /** @internal */
  constructor(options: ControllerOptions) {
    checkOptions('createCrowd', options, CONTROLLER_OPTIONS);
    this.character = options.character;
    this.tables = {
      time: 0,
      slotCount: 0,
      recipes: new RowTable(RECIPE.words + STEP.words),
      placements: new RowTable(PLACEMENT.words),
      clips: new ClipSlots(),
      masks: [],
      hasAdditive: false,
      mostSteps: options.mostSteps ?? 16,
    };
  }

  /** @internal */
  get source(): PoseSource {
    return this.tables;
  }

  get count(): number {
    return this.roster.count;
  }

  /** @internal */
  get counts(): { ticked: number; planned: number; dropped: number } {
    return { ticked: this.count, planned: this.count, dropped: 0 };
  }

  ids(): Uint32Array {
    return this.roster.ids();
  }

  has(id: number): boolean {
    return this.roster.find(id) >= 0;
  }

  spawn(transform: Transform = {}): number {
    return this.spawnMany(1, transform)[0];
  }

  spawnMany(count: number, transform: Transform = {}): Uint32Array {
    this.checkLive('spawn');
    checkTransform('spawn', transform, checkInteger('spawn', 'count', count, 0, MOST_CHARACTERS));
    this.roster.checkRoom('spawn', count);
    return new Uint32Array(count).map((_, index) => {
      const slot = this.roster.add();
      const { tables } = this;
      tables.slotCount = this.roster.slotCount;
      tables.recipes.reserve(slot + 1);
      tables.placements.reserve(slot + 1);
      this.places = grown(this.places, (slot + 1) * PLACE.size);
      resetPlace(this.places, slot * PLACE.size);
      applyTransform(this.places, slot * PLACE.size, transform, index);
      this.voices[slot] = [];
      tables.recipes.u32[slot * tables.recipes.stride + RECIPE.resets] = this.idOf(slot);
      for (const listener of this.slotListeners) listener.spawned(slot);
      return this.idOf(slot);
    });
  }

  despawn(ids: Ids): void {
    for (const slot of this.slotsOf(ids, 'despawn')) {
      const { recipes } = this.tables;
      recipes.u32.fill(0, slot * recipes.stride, (slot + 1) * recipes.stride);
      recipes.touch(slot);
      this.roster.remove(slot);
      for (const listener of this.slotListeners) listener.despawned(slot);
    }
  }

  setTransform(ids: Ids, transform: Transform): void {
    const slots = this.slotsOf(ids, 'setTransform');
    checkTransform('setTransform', transform, slots.length);
    slots.forEach((slot, index) => applyTransform(this.places, slot * PLACE.size, transform, index));
  }

  teleport(ids: Ids, transform: Transform): void {
    this.setTransform(ids, transform);
    const { recipes } = this.tables;
    for (const slot of this.slotsOf(ids, 'teleport')) recipes.u32[slot * recipes.stride + RECIPE.resets]++;
  }

  position(id: number, out: number[] = [0, 0, 0]): number[] {
    const at = this.slotOf(id, 'position') * PLACE.size;
    for (let i = 0; i < 3; i++) out[i] = this.places[at + i];
    return out;
  }

  rotation(id: number, out: number[] = [0, 0, 0, 1]): number[] {
    const at = this.slotOf(id, 'rotation') * PLACE.size + PLACE.rotation;
    for (let i = 0; i < 4; i++) out[i] = this.places[at + i];
    return out;
  }

  scale(id: number): number {
    return this.places[this.slotOf(id, 'scale') * PLACE.size + PLACE.scale];
  }

  play(ids: Ids, name: string, options: PlayOptions = {}): void {
    const slots = this.slotsOf(ids, 'play');
    checkOptions('play', options, ['fade', 'loop', 'speed', 'time']);
    const clip = this.character.clips.get(name, 'play');
    const { fade = 0, loop = 'repeat', speed = 1, time = 0 } = options;
    checkChoice('play', 'loop', loop, LOOP_MODES);
    const id = this.tables.clips.acquire(clip);
    for (const slot of slots) {
      const old = fade > 0 ? this.voices[slot].slice(-7) : [];
      for (const voice of old) voice.slope = -voice.weight / fade;
      const [weight, slope] = old.length > 0 ? [0, 1 / fade] : [1, 0];
      this.voices[slot] = [...old, { clip, id, loop, speed, time, weight, slope }];
    }
  }

  seek(ids: Ids, seconds: number): void {
    checkNumber('seek', 'the time', seconds);
    for (const slot of this.slotsOf(ids, 'seek')) {
      const voice = this.voices[slot].at(-1);
      if (voice) voice.time = seconds;
    }
  }

  /** @internal */
  advance(dt: number): void {
    this.checkLive('advance');
    this.tables.time += checkNumber('advance', 'dt', dt, 0);
    this.voices.forEach((voices, slot) => {
      for (const voice of voices) {
        voice.time += voice.speed * dt;
        voice.weight += voice.slope * dt;
        if (voice.weight >= 1) [voice.weight, voice.slope] = [1, 0];
      }
      if (voices[0]?.weight < 0) this.voices[slot] = voices.slice(-1);
    });
  }

  /** @internal */
  flush(): void {
    const { recipes, placements, time, slotCount } = this.tables;
    for (let slot = 0; slot < slotCount; slot++) {
      if (this.idOf(slot) === 0) continue;
      const voices = this.voices[slot];
      recipes.widen(RECIPE.words + voices.length * STEP.words);
      let at = slot * recipes.stride;
      recipes.u32[at + RECIPE.count] = voices.length | ALIVE;
      recipes.u32[at + RECIPE.stamp] = clockStamp(time);
      at += RECIPE.words;
      for (const voice of voices) {
        const period = voice.clip.duration * (voice.loop === 'pingPong' ? 2 : 1) || 1;
        recipes.u32[at + STEP.code] = sampleCode(voice.id, STEP_KIND[voice.loop], 0, 0);
        recipes.f32[at + STEP.time] =
          voice.loop === 'none' ? voice.time : voice.time - Math.floor(voice.time / period) * period;
        recipes.f32[at + STEP.rate] = voice.speed;
        recipes.f32[at + STEP.weight] = voice.weight;
        recipes.f32[at + STEP.slope] = voice.slope;
        at += STEP.words;
      }
      at = slot * PLACEMENT.words;
      for (let i = 0; i < PLACE.size; i++) placements.f32[at + i] = this.places[slot * PLACE.size + i];
      for (let i = 0; i < 3; i++) {
        placements.f32[at + PLACEMENT.positionRemainder + i] =
          this.places[slot * PLACE.size + i] - placements.f32[at + i];
      }
      placements.u32[at + PLACEMENT.stamp] = clockStamp(time);
    }
    recipes.touchBelow(slotCount);
    placements.touchBelow(slotCount);
  }

  /** @internal */
  slotOf(id: number, operation: string): number {
    this.checkLive(operation);
    return this.roster.slotOf(id, operation);
  }

  /** @internal */
  idOf(slot: number): number {
    return this.roster.idBySlot[slot];
  }

  /** @internal */
  setViewpoints(xyz: Float64Array): void {
    void xyz;
  }

  /** @internal */
  shutDown(): void {
    this.isShutDown = true;
  }

  private slotsOf(ids: Ids, operation: string): number[] {
    return Array.from(typeof ids === 'number' ? [ids] : ids, (id) => this.slotOf(id, operation));
  }

  private checkLive(operation: string): void {
    if (this.isShutDown) throw new PhalanxError('invalid-state', `${operation}: the crowd was destroyed.`);
  }
}
