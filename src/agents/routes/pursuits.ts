import type { Sliced } from '../../common/sliced.js';
import { groupOfMember, slotOfMember } from '../layout.js';
import type { Members } from '../members.js';
import type { Space } from '../space.js';
import type { Field } from './field.js';
import type { Fields } from './fields.js';
import type { Level } from './level.js';
import type { Point } from './nearest-point.js';
import { TURN, type Job } from './planner.js';

/** What those who follow or chase one member share. */
interface Pursuit {
  readonly key: string | number;
  readonly target: number;
  /** Where the pursuers are, if they have found the target to be out of reach. */
  readonly start: Point | undefined;
  /** Its parent leads to where the target last was. */
  readonly alias: Field;
  /** The target's position, while it waits to be planned for. */
  position: Point | undefined;
}

/** Each target is looked up once in this many updates, unless there are so many that they take longer. */
const POLL_UPDATES = 12;
const MAX_POLLS_PER_UPDATE = 256;

/** Keeps a field leading to each member that is followed or chased. The cost does not depend on the number of pursuers. */
export class Pursuits {
  private readonly byKey = new Map<string | number, Pursuit>();
  /** Where targets that have no pursuit yet were when an order named them. */
  private readonly firstPositions = new Map<number, Point>();
  private cursor = this.byKey.values();
  private updatesInRound = 0;

  constructor(
    private readonly space: Space,
    private readonly level: Level,
    private readonly fields: Fields,
  ) {}

  /** Call when an order names a target. */
  expect(target: number): void {
    if (!this.byKey.has(target)) this.firstPositions.set(target, this.positionOf(target));
  }

  /** @param start Where the pursuer is, if it has found the target to be out of reach. */
  *fieldTo(target: number, start: Point | undefined): Sliced<Field> {
    const key = start ? `${target} from ${yield* this.level.islandAt(start)}` : target;
    let pursuit = this.byKey.get(key);
    if (!pursuit || pursuit.alias.isRetired) {
      pursuit = { key, target, start, alias: this.fields.addAlias(), position: undefined };
      this.byKey.set(key, pursuit);
      const position = this.firstPositions.get(target);
      this.firstPositions.delete(target);
      if (position) yield* this.aim(pursuit, position);
    }
    return pursuit.alias;
  }

  /** Call in each update. Notes where the targets are whose turn it is, and returns the work that follows, if any. */
  capture(): Job | undefined {
    const captured = this.takeTurns().filter((pursuit) => this.capturePosition(pursuit));
    return captured.length > 0 ? this.retarget(captured) : undefined;
  }

  private takeTurns(): Pursuit[] {
    const due: Pursuit[] = [];
    const count = Math.min(Math.ceil(this.byKey.size / POLL_UPDATES), MAX_POLLS_PER_UPDATE);
    this.updatesInRound++;
    while (due.length < count) {
      const { value } = this.cursor.next();
      if (value) due.push(value);
      else if (this.updatesInRound < POLL_UPDATES) break;
      else [this.cursor, this.updatesInRound] = [this.byKey.values(), 0];
    }
    return due;
  }

  /** Returns whether it needs planning that it was not waiting for already. */
  private capturePosition(pursuit: Pursuit): boolean {
    const { key, target, alias, position } = pursuit;
    if (alias.isRetired || !this.space.targets.pursuersByTarget.has(target)) {
      if (this.byKey.get(key) === pursuit) this.byKey.delete(key);
      return false;
    }
    pursuit.position = this.positionOf(target);
    return !position;
  }

  private positionOf(member: number): Point {
    return this.level.positionOf(
      this.space.groups.get(groupOfMember(member)) as Members,
      slotOfMember(member),
    );
  }

  private *retarget(pursuits: readonly Pursuit[]): Job {
    for (const pursuit of pursuits) {
      const position = pursuit.position as Point;
      pursuit.position = undefined;
      yield* this.aim(pursuit, position);
      yield TURN;
    }
  }

  private *aim({ start, alias }: Pursuit, position: Point): Sliced<void> {
    const { level, fields } = this;
    const goal = yield* level.goalFor(position, start ? yield* level.islandAt(start) : 0);
    if (!goal || alias.isRetired) return;
    alias.setParent(yield* fields.toward(goal, false));
    alias.setCurrent(true);
  }
}
