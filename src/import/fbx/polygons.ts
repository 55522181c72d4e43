// In: a geometry's record. Out: its triangles by material, and its attributes per corner.
//
// A *point* is FBX's control point: a position, with its skin weights and blend shape offsets. A *corner* is one use of a
// point by a polygon. Normals, UVs and colours may be given per point, per corner, per polygon or once.
import { quote, type LoadJob } from '../load-job.js';
import type { FBXArrayValue, FBXNode } from './babylon.js';
import { arrayOf, child, numberAt, textAt } from './records.js';
import { MAX_CLIPPED_CORNERS, triangulate } from './triangulate.js';

export interface Attribute {
  readonly values: FBXArrayValue;
  readonly width: number;
  /** Where a corner's numbers start in `values`. Outside them for a corner that has none. */
  readonly offset: (corner: number) => number;
}

export interface Part {
  /** Three corners per triangle. */
  readonly corners: Uint32Array;
  /** An index into the node's materials. */
  readonly material: number;
  /** Version 6 assigns colour textures to polygons. An index into the node's textures, or -1. */
  readonly texture: number;
}

const CORNERS_PER_RANGE = 2048;

export class Polygons {
  /** xyz per point. */
  readonly points: FBXArrayValue;
  readonly pointCount: number;
  /** Per corner, its point. The last of each polygon is stored as -1 - point. */
  private readonly indices: FBXArrayValue;
  private readonly polygonOfCorner: Uint32Array;

  /** `label` names the mesh in messages. */
  constructor(
    private readonly job: LoadJob,
    private readonly record: FBXNode,
    private readonly label: string,
  ) {
    this.points = arrayOf(record, 'Vertices');
    this.pointCount = Math.floor(this.points.length / 3);
    this.indices = arrayOf(record, 'PolygonVertexIndex');
    job.spend('bytes of decoded data', this.indices.length * 20);
    this.polygonOfCorner = new Uint32Array(this.indices.length);
  }

  pointOf(corner: number): number {
    const index = this.indices[corner];
    return index < 0 ? ~index : index | 0;
  }

  /** Call it before using any attribute. A polygon whose material does not exist gets the first. */
  async triangulate(materialCount: number, textureCount: number): Promise<Part[]> {
    const { job, indices, label } = this;
    const materials = this.perPolygon('LayerElementMaterial', 'Materials');
    const textures = this.perPolygon('LayerElementTexture', 'TextureId');
    const lists = new Map<number, Omit<Part, 'corners'> & { corners: number[] }>();
    let [first, polygon, dropped] = [0, 0, 0];
    await job.inRanges(indices.length, CORNERS_PER_RANGE, (start, end) => {
      for (let corner = start; corner < end; corner++) {
        this.polygonOfCorner[corner] = polygon;
        if (indices[corner] >= 0 && corner < indices.length - 1) continue;
        const material = Math.max(toIndex(materials(polygon), materialCount), 0);
        const texture = toIndex(textures(polygon), textureCount);
        const key = material * (textureCount + 1) + texture;
        if (!lists.has(key)) lists.set(key, { material, texture, corners: [] });
        if (!this.addPolygon(first, corner + 1 - first, lists.get(key)!.corners)) dropped++;
        first = corner + 1;
        polygon++;
      }
    });
    if (dropped > 0)
      job.warn(`In ${label}, ${dropped} polygons use vertices that do not exist, and were dropped.`);
    return [...lists.values()]
      .filter(({ corners }) => corners.length > 0)
      .sort((a, b) => a.material - b.material)
      .map((part) => ({ ...part, corners: new Uint32Array(part.corners) }));
  }

  normals(): Attribute | undefined {
    return this.attribute('LayerElementNormal', 'Normals', 'NormalsIndex', 3);
  }

  /** The set of this name, or else the first. */
  uvs(name?: string): Attribute | undefined {
    return this.attribute('LayerElementUV', 'UV', 'UVIndex', 2, name);
  }

  colors(): Attribute | undefined {
    return this.attribute('LayerElementColor', 'Colors', 'ColorIndex', 4);
  }

  /** False if it uses a point that does not exist. */
  private addPolygon(first: number, count: number, corners: number[]): boolean {
    const { job, points } = this;
    for (let corner = first; corner < first + count; corner++)
      if (this.pointOf(corner) >= this.pointCount) return false;
    job.spend('triangles', Math.max(count - 2, 0));
    if (count > MAX_CLIPPED_CORNERS)
      job.warn(
        `In ${this.label}, a polygon of over ${MAX_CLIPPED_CORNERS} corners was split as if it were convex.`,
      );
    const coordinate = (corner: number, axis: number): number =>
      points[this.pointOf(first + corner) * 3 + axis];
    for (const corner of triangulate(count, coordinate)) corners.push(first + corner);
    return true;
  }

  private perPolygon(element: string, array: string): (polygon: number) => number | undefined {
    const layer = child(this.record, element);
    const values = arrayOf(layer, array);
    const isUniform = textAt(child(layer, 'MappingInformationType')) === 'AllSame';
    return (polygon) => values[isUniform ? 0 : polygon];
  }

  private attribute(
    element: string,
    array: string,
    indexArray: string,
    width: number,
    name?: string,
  ): Attribute | undefined {
    const layers = this.record.children.filter((record) => record.name === element);
    const layer =
      layers.find((record) => textAt(child(record, 'Name')) === name) ??
      layers.find((record) => numberAt(record) === 0) ??
      layers[0];
    const values = arrayOf(layer, array);
    if (values.length < width) return undefined;
    const mapping = textAt(child(layer, 'MappingInformationType'));
    const itemOf = this.mapping(mapping);
    if (!itemOf) {
      this.job.warn(
        `In ${this.label}, the array ${quote(array)} has the mapping ${quote(mapping)}, and was left out.`,
      );
      return undefined;
    }
    const indices = arrayOf(layer, indexArray);
    const isIndexed = indices.length > 0 && textAt(child(layer, 'ReferenceInformationType')) !== 'Direct';
    return {
      values,
      width,
      offset: (corner) => (isIndexed ? indices[itemOf(corner)] : itemOf(corner)) * width,
    };
  }

  private mapping(type: string): ((corner: number) => number) | undefined {
    if (type === 'ByPolygonVertex') return (corner) => corner;
    if (/^By(Vertice|Vertex|ControlPoint)$/.test(type)) return (corner) => this.pointOf(corner);
    if (type === 'ByPolygon') return (corner) => this.polygonOfCorner[corner];
    return type === 'AllSame' ? () => 0 : undefined;
  }
}

/** -1 unless it is an index into a list of this length. */
function toIndex(value: number | undefined, length: number): number {
  return value !== undefined && value >= 0 && value < length ? Math.floor(value) : -1;
}
