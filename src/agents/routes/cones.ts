import { grown } from '../../common/grow.js';

/** Two sides count as one if the sine of the angle between them is below this. */
const SAME_SIDE = 1e-7;

/**
 * The wedges of sight that a `FieldSearch` has yet to follow. A cone has its apex at a *root*, which is a source or a
 * corner, and is about to enter a polygon. It opens counter-clockwise, seen from above, by less than half a turn.
 */
export class Cones {
  count = 0;
  /** Four numbers each: x and z of the direction of the first side, and of the last. Zeros leave it open all round. */
  sides = new Float64Array(0);
  roots = new Int32Array(0);
  polygons = new Int32Array(0);
  /** A vertex of the portal through which it enters. */
  entrances = new Int32Array(0);

  /** Returns the new cone, which is open all round until `setSides` is called. */
  add(root: number, polygon: number, entrance: number): number {
    const cone = this.count++;
    if (cone === this.roots.length) {
      this.roots = grown(this.roots, this.count);
      this.polygons = grown(this.polygons, this.count);
      this.entrances = grown(this.entrances, this.count);
      this.sides = grown(this.sides, this.roots.length * 4);
    }
    this.roots[cone] = root;
    this.polygons[cone] = polygon;
    this.entrances[cone] = entrance;
    this.setSides(cone, 0, 0, 0, 0);
    return cone;
  }

  setSides(cone: number, firstX: number, firstZ: number, lastX: number, lastZ: number): void {
    const { sides } = this;
    sides[cone * 4] = firstX;
    sides[cone * 4 + 1] = firstZ;
    sides[cone * 4 + 2] = lastX;
    sides[cone * 4 + 3] = lastZ;
  }

  /** Widens a cone by a wedge that shares a side with it. Returns false if the wedge does not. */
  join(cone: number, firstX: number, firstZ: number, lastX: number, lastZ: number): boolean {
    const { sides } = this;
    const at = cone * 4;
    if (isSameSide(sides[at + 2], sides[at + 3], firstX, firstZ)) {
      this.setSides(cone, sides[at], sides[at + 1], lastX, lastZ);
      return true;
    }
    if (!isSameSide(sides[at], sides[at + 1], lastX, lastZ)) return false;
    this.setSides(cone, firstX, firstZ, sides[at + 2], sides[at + 3]);
    return true;
  }
}

function isSameSide(ax: number, az: number, bx: number, bz: number): boolean {
  return Math.abs(ax * bz - az * bx) < SAME_SIDE * (ax * bx + az * bz);
}
