// In: a file's records. Out: its objects, their properties, and the connections between them.
import { quote, type LoadJob } from '../load-job.js';
import {
  cleanFBXName,
  extractPropertyTemplates,
  getPropertyTemplate,
  resolveConnections,
  resolvePropertyValues,
  type FBXDocument,
  type FBXNode,
  type FBXObjectMap,
  type FBXProperty,
  type FBXPropertyTemplateMap,
  type Vec3,
} from './babylon.js';
import { textAt } from './records.js';

export interface FbxObject {
  readonly id: number;
  readonly record: FBXNode;
  /** Such as 'Model' or 'Deformer'. */
  readonly kind: string;
  /** Such as 'LimbNode' or 'Skin'. */
  readonly type: string;
  readonly name: string;
}

/** A connection from an animation object to its owner, or to the object that it animates. */
export interface AnimationLink {
  readonly source: FbxObject;
  readonly target: FbxObject;
  /** The target's property, or empty. */
  readonly property: string;
}

const ANIMATION_KINDS = new Set(['AnimationStack', 'AnimationLayer', 'AnimationCurveNode', 'AnimationCurve']);
const RECORDS_PER_RANGE = 1024;

/** An id as the file has it: a number, the digits of one too long for a double, or in version 6 a name. */
const keyOf = (id: FBXProperty | undefined): unknown => id?.raw ?? id?.value;

export class FbxDocument {
  readonly templates: FBXPropertyTemplateMap;
  /** The objects of the scene, which are all but those of animation. */
  readonly objects = new Map<number, FbxObject>();
  /** Animation stacks, in the file's order. */
  readonly stacks: FbxObject[] = [];
  /** The scene's objects in the form that Babylon.js's functions take. */
  graph!: FBXObjectMap;
  private readonly linksBySource = new Map<FbxObject, AnimationLink[]>();
  private readonly linksByTarget = new Map<FbxObject, AnimationLink[]>();

  private constructor(
    readonly job: LoadJob,
    readonly file: FBXDocument,
    readonly isAscii: boolean,
  ) {
    this.templates = extractPropertyTemplates(file);
  }

  static async read(job: LoadJob, file: FBXDocument, isAscii: boolean): Promise<FbxDocument> {
    const document = new FbxDocument(job, file, isAscii);
    await document.connect();
    return document;
  }

  /** A top-level record. */
  section(name: string): FBXNode | undefined {
    return this.file.nodes.find((record) => record.name === name);
  }

  /** The objects of one kind that are connected to `parent`, in the file's order. */
  children(parent: FbxObject, kind: string, type?: string): FbxObject[] {
    return (this.graph.childrenOf.get(parent.id) ?? []).flatMap(({ id }) => {
      const object = this.objects.get(id);
      return object?.kind === kind && (type === undefined || object.type === type) ? [object] : [];
    });
  }

  linksFrom(source: FbxObject): readonly AnimationLink[] {
    return this.linksBySource.get(source) ?? [];
  }

  /** The connections to `target` from animation objects of one kind. */
  linksTo(target: FbxObject, kind: string): AnimationLink[] {
    return (this.linksByTarget.get(target) ?? []).filter(({ source }) => source.kind === kind);
  }

  /** The numbers of an object's property, or of its kind's template. Empty if neither has it. */
  numbers(object: Pick<FbxObject, 'record' | 'kind' | 'name'>, property: string): number[] {
    const values = resolvePropertyValues(
      object.record,
      getPropertyTemplate(this.templates, object.kind),
      property,
    );
    const numbers = (values ?? []).filter((value) => typeof value === 'number');
    if (numbers.every(Number.isFinite)) return numbers;
    throw this.job.damaged(`${quote(property)} of ${quote(object.name)} is not a finite number`);
  }

  number(object: Pick<FbxObject, 'record' | 'kind' | 'name'>, property: string, fallback: number): number {
    return this.numbers(object, property)[0] ?? fallback;
  }

  vector(object: FbxObject, property: string, fallback: number): Vec3 {
    const [x = fallback, y = fallback, z = fallback] = this.numbers(object, property);
    return [x, y, z];
  }

  /** Runs a function of Babylon.js, which throws a TypeError where a record has a value of the wrong type. */
  interpret<T>(what: string, read: () => T): T {
    try {
      return read();
    } catch (cause) {
      throw this.job.damaged(`${what} cannot be read`, cause);
    }
  }

  /**
   * `resolveConnections` knows the layouts of all versions, but cannot pause. So it gets only the scene. Animation has
   * a hundred times as many objects and only one layout, and is connected here.
   */
  private async connect(): Promise<void> {
    const { job } = this;
    const [objects, connections] = ['Objects', 'Connections'].map((name) => {
      const section = this.section(name);
      if (!section) throw job.damaged(`it has no ${name} section`);
      return section;
    });
    const byKey = new Map<unknown, FbxObject>();
    const scene = { objects: [] as FBXNode[], connections: [] as FBXNode[] };
    await this.each(objects.children, (record) => {
      if (!ANIMATION_KINDS.has(record.name)) return void scene.objects.push(record);
      const object = toObject(NaN, record);
      byKey.set(keyOf(record.properties[0]), object);
      if (object.kind === 'AnimationStack') this.stacks.push(object);
    });
    job.check('nodes', scene.objects.filter(({ name }) => name === 'Model').length);
    job.check('clips', this.stacks.length);
    const animation: FBXNode[] = [];
    await this.each(connections.children, (record) =>
      (byKey.has(keyOf(record.properties[1])) ? animation : scene.connections).push(record),
    );

    const nodes = [
      { ...objects, children: scene.objects },
      { ...connections, children: scene.connections },
    ];
    this.graph = this.interpret('its objects', () => resolveConnections({ ...this.file, nodes }));
    await this.each(this.graph.objectEntries, ({ id, node, synthetic }) => {
      const object = toObject(id, node);
      this.objects.set(id, object);
      if (!synthetic) byKey.set(keyOf(node.properties[0]), object);
    });
    await this.each(animation, (record) => {
      const [source, target] = [1, 2].map((index) => byKey.get(keyOf(record.properties[index])));
      if (!source || !target) return;
      const link = { source, target, property: textAt(record, 3) };
      append(this.linksBySource, source, link);
      append(this.linksByTarget, target, link);
    });
  }

  private each<T>(items: readonly T[], visit: (item: T) => unknown): Promise<void> {
    return this.job.inRanges(items.length, RECORDS_PER_RANGE, (start, end) =>
      items.slice(start, end).forEach(visit),
    );
  }
}

function toObject(id: number, record: FBXNode): FbxObject {
  return { id, record, kind: record.name, type: textAt(record, 2), name: cleanFBXName(textAt(record, 1)) };
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
