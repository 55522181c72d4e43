import type { Clip } from '../../assets/clip.js';
import { PhalanxError } from '../../common/errors.js';
import { USAGE, type GpuMemory } from '../memory.js';
import type { CharacterShape } from '../rig/character-shape.js';
import { packClip, packRestPose, type PackedClip } from './pack-clip.js';

const packedByShape = new WeakMap<CharacterShape, WeakMap<object, PackedClip>>();

/** A clip's table, or without a clip the rest pose's. Packed once, for all engines and crowds. */
export function packedClip(shape: CharacterShape, clip: Clip | undefined): PackedClip {
  const known = packedByShape.get(shape) ?? new WeakMap<object, PackedClip>();
  packedByShape.set(shape, known);
  let packed = known.get(clip ?? shape);
  if (!packed) known.set(clip ?? shape, (packed = clip ? packClip(clip, shape) : packRestPose(shape)));
  return packed;
}

/** One buffer with the clip tables of all an engine's crowds, each table once. */
export class ClipStore {
  buffer: GPUBuffer;
  /** Changes when tables move. */
  version = 0;
  private readonly residents = new Map<PackedClip, { word: number; holders: number }>();
  private endWord = 0;

  constructor(private readonly memory: GpuMemory) {
    this.buffer = this.createBuffer(4);
  }

  /** Bytes of the tables in use. */
  get bytes(): number {
    let bytes = 0;
    for (const table of this.residents.keys()) bytes += table.words.byteLength;
    return bytes;
  }

  /** Holds all of `tables`, or throws and holds none. */
  acquire(tables: readonly PackedClip[]): void {
    const newcomers = [...new Set(tables)].filter((table) => !this.residents.has(table));
    const newWords = newcomers.reduce((sum, table) => sum + table.words.length, 0);
    if ((this.endWord + newWords) * 4 > this.buffer.size) this.regrow(this.bytes / 4 + newWords);
    for (const table of newcomers) this.append(table, 0);
    for (const table of tables) this.resident(table).holders++;
  }

  /** The room is reused when the buffer is next full. */
  release(tables: readonly PackedClip[]): void {
    for (const table of tables) if (--this.resident(table).holders === 0) this.residents.delete(table);
  }

  /** Where a held table starts, in words. */
  address(table: PackedClip): number {
    return this.resident(table).word;
  }

  private resident(table: PackedClip): { word: number; holders: number } {
    return this.residents.get(table) as { word: number; holders: number };
  }

  private append(table: PackedClip, holders: number): void {
    this.memory.write(this.buffer, this.endWord * 4, table.words);
    this.residents.set(table, { word: this.endWord, holders });
    this.endWord += table.words.length;
  }

  /** Moves the tables, without gaps, to a buffer with room for `words` and half as many again. */
  private regrow(words: number): void {
    const mostBytes = this.memory.deviceBindingBytes;
    if (words * 4 > mostBytes) {
      const [needed, most] = [words * 4, mostBytes].map((bytes) => Math.ceil(bytes / 2 ** 20));
      throw new PhalanxError(
        'limit-exceeded',
        `The clips in use need ${needed} MiB, and this device binds ${most} MiB. Remove some, or raise maxStorageBufferBindingSize.`,
      );
    }
    this.memory.retire(this.buffer);
    this.buffer = this.createBuffer(Math.min(Math.ceil(words * 0.375) * 4, Math.floor(mostBytes / 16) * 4));
    this.endWord = 0;
    this.version++;
    for (const [table, { holders }] of this.residents) this.append(table, holders);
  }

  private createBuffer(words: number): GPUBuffer {
    return this.memory.create('clip tables', words * 4, USAGE.storage | USAGE.copyTo);
  }
}
