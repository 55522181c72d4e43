// What saving and restoring need of a crowd's graph. It is worked out once, at the crowd's first snapshot or restore.
import { cached } from '../../common/cached.js';
import type { Program } from '../../graph/runtime/program.js';
import type { GraphCode } from '../controller-code.js';
import { hashText, toSection, type Section } from './container.js';
import { matchPlayerState } from './match-player.js';
import { StateReader } from './read-state.js';
import { describeLayout, parseStateSchema, type StateSchema } from './state-schema.js';
import { StateWriter } from './write-state.js';

const codecs = new WeakMap<Program, StateCodec>();

export class StateCodec {
  readonly schema: StateSchema;
  readonly section: Section;
  readonly writer: StateWriter;
  /** The last save's buffer. A game that saves in every frame reuses it. In any other game it is collected. */
  lastNumbers: WeakRef<Float64Array> | undefined = undefined;
  private ownReader: StateReader | undefined = undefined;

  private constructor(private readonly program: Program) {
    this.schema = describeLayout(program.layout, hashText(program.identity));
    this.section = toSection(this.schema);
    this.writer = new StateWriter(program.layout);
  }

  static of(program: Program): StateCodec {
    return cached(codecs, program, () => new StateCodec(program));
  }

  /** Undefined for the crowd's own schema, which a rollback then need not parse. */
  parseSchema(section: Section): StateSchema | undefined {
    const [own, given] = [this.section.text, section.text];
    let same = 0;
    while (same < own.length && own[same] === given[same]) same++;
    return same === own.length && same === given.length ? undefined : parseStateSchema(section);
  }

  reader(saved: StateSchema | undefined, code: GraphCode | undefined): StateReader {
    const { schema, program } = this;
    const match = program.graph && code ? code.matchState : matchPlayerState;
    if (saved) return new StateReader(saved, schema, program.layout, match(saved, schema));
    return (this.ownReader ??= new StateReader(schema, schema, program.layout, match(schema, schema)));
  }
}
