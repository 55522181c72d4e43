import { TABLE_USAGE, type GpuMemory } from '../buffers/memory.js';
import type { PackedClip } from '../../bake/clips/pack-clip.js';

/** A crowd that holds tables in a store. */
export interface StoreUser {
  /** Releases the tables that none of its characters is sampling. */
  releaseUnused(): void;
}

/** One buffer of clip tables, each table once. */
export class ClipStore {
  /** Replaced when tables move. */
  buffer: GPUBuffer;
  /** Of the tables that are held. */
  bytes = 0;
  readonly users = new Set<StoreUser>();
  /** In the order of their addresses. */
  private readonly residents = new Map<PackedClip, { word: number; holders: number }>();
  private endWord = 0;

  constructor(
    private readonly memory: GpuMemory,
    private readonly limit: { readonly maxBytes: number },
  ) {
    this.buffer = this.createBuffer(16);
  }

  hasRoomFor(table: PackedClip): boolean {
    return this.residents.has(table) || this.bytes + table.words.byteLength <= this.limit.maxBytes;
  }

  /** Check `hasRoomFor` first. This may move the other tables. */
  acquire(table: PackedClip): void {
    if (!this.residents.has(table)) this.append(table);
    this.resident(table).holders++;
  }

  /** The room is reused when the buffer is next full. */
  release(table: PackedClip): void {
    if (--this.resident(table).holders > 0) return;
    this.residents.delete(table);
    this.bytes -= table.words.byteLength;
  }

  /** Where a held table starts, in words. */
  address(table: PackedClip): number {
    return this.resident(table).word;
  }

  destroy(): void {
    this.memory.retire(this.buffer);
  }

  private resident(table: PackedClip): { word: number; holders: number } {
    return this.residents.get(table) as { word: number; holders: number };
  }

  private append(table: PackedClip): void {
    const { words } = table;
    this.bytes += words.byteLength;
    if ((this.endWord + words.length) * 4 > this.buffer.size) this.compact();
    this.memory.write(this.buffer, this.endWord * 4, words);
    this.residents.set(table, { word: this.endWord, holders: 0 });
    this.endWord += words.length;
  }

  /** Moves the tables, without gaps, to a new buffer with room for `bytes` and half as many again. */
  private compact(): void {
    const { device } = this.memory;
    const old = this.buffer;
    this.buffer = this.createBuffer(Math.min(this.bytes * 1.5, this.limit.maxBytes));
    // Tables that lie side by side are copied together. All are in words.
    const runs: { from: number; to: number; length: number }[] = [];
    this.endWord = 0;
    for (const [{ words }, resident] of this.residents) {
      const last = runs.at(-1);
      if (last && last.from + last.length === resident.word) last.length += words.length;
      else runs.push({ from: resident.word, to: this.endWord, length: words.length });
      resident.word = this.endWord;
      this.endWord += words.length;
    }
    const encoder = device.createCommandEncoder({ label: 'phalanx move clip tables' });
    for (const { from, to, length } of runs)
      encoder.copyBufferToBuffer(old, from * 4, this.buffer, to * 4, length * 4);
    device.queue.submit([encoder.finish()]);
    this.memory.retire(old);
  }

  private createBuffer(bytes: number): GPUBuffer {
    return this.memory.create('clip tables', Math.floor(bytes / 16) * 16, TABLE_USAGE);
  }
}

/**
 * An engine's clip tables. Crowds share one store. A crowd that finds it full of other crowds' tables moves to a
 * store of its own, so no crowd can use up the room of another.
 */
export class ClipStores {
  /** Of one store: a shader sees it through one binding. */
  maxBytes: number;
  readonly shared: ClipStore;
  private readonly separate = new Set<ClipStore>();

  constructor(private readonly memory: GpuMemory) {
    this.maxBytes = memory.deviceBindingBytes;
    this.shared = new ClipStore(memory, this);
  }

  /** Of the tables that are held, in all stores. */
  get bytes(): number {
    return [...this.separate].reduce((sum, store) => sum + store.bytes, this.shared.bytes);
  }

  createSeparate(): ClipStore {
    const store = new ClipStore(this.memory, this);
    this.separate.add(store);
    return store;
  }

  /** Call after the user has released its tables. */
  leave(store: ClipStore, user: StoreUser): void {
    store.users.delete(user);
    if (this.separate.delete(store)) store.destroy();
  }
}
