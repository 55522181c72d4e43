// Builds FBX 7 files for tests. Lengths are in the file's unit, a metre by default. Angles are degrees, and times seconds.
import { Matrix4 } from 'three';
import { int, objectName, writeAscii, writeBinary } from './fbx-writer.js';

export const ticks = (seconds) => BigInt(Math.round(seconds * 46_186_158_000));

const KEY_FLAGS = { constant: 0x2, next: 0x102, linear: 0x4, cubic: 0x408 };
const CURVE_NODE_NAMES = { 'Lcl Translation': 'T', 'Lcl Rotation': 'R', 'Lcl Scaling': 'S' };
const INTEGER_PROPERTY = /Axis|Mode|Order|Active|InheritType|Mute|DefaultAttributeIndex/;

/** A value may be `{ user: value }` for a user's own property. */
function properties(values = {}) {
  const entry = ([name, given]) => {
    const value = given.user ?? given;
    const flags = given.user === undefined ? 'A' : 'A+U';
    if (typeof value === 'string') return [name, 'KString', '', '', value];
    if (typeof value === 'bigint') return [name, 'KTime', 'Time', '', value];
    if (INTEGER_PROPERTY.test(name))
      return [name, name.endsWith('Active') ? 'bool' : 'enum', '', '', int(value)];
    if (!Array.isArray(value)) return [name, 'Number', '', flags, value];
    return [
      name,
      name.startsWith('Lcl') ? name : name.endsWith('Color') ? 'Color' : 'Vector',
      '',
      flags,
      ...value,
    ];
  };
  return ['Properties70', [], Object.entries(values).map((pair) => ['P', entry(pair)])];
}

const doubles = (name, values) => [name, [Float64Array.from(values.flat())]];
const integers = (name, values) => [name, [Int32Array.from(values)]];

/** `{ values, indices?, mapping?, name? }` as a layer element. */
function layerElement(
  element,
  array,
  indexArray,
  { values, indices, mapping = 'ByPolygonVertex', name = '' },
  index = 0,
) {
  return [
    `LayerElement${element}`,
    [int(index)],
    [
      ['Name', [name]],
      ['MappingInformationType', [mapping]],
      ['ReferenceInformationType', [indices ? 'IndexToDirect' : 'Direct']],
      ...(values ? [doubles(array, values)] : []),
      ...(indices ? [integers(indexArray, indices)] : []),
    ],
  ];
}

export class FbxBuilder {
  objects = [];
  connections = [];
  takes = [];
  creator = 'A test';

  constructor(settings = {}, firstId = 1000n) {
    this.settings = { UnitScaleFactor: 100, TimeMode: 6, ...settings };
    this.nextId = firstId;
  }

  /** Returns the object's id. */
  add(kind, name, type, values, children = [], prefix = kind) {
    this.objects.push([
      kind,
      [this.nextId, objectName(prefix, name), type],
      [properties(values), ...children],
    ]);
    return this.nextId++;
  }

  connect(child, parent, property) {
    this.connections.push(['C', property ? ['OP', child, parent, property] : ['OO', child, parent]]);
    return child;
  }

  node(name, { parent = 0n, type = 'LimbNode', ...values } = {}) {
    const all = { RotationActive: 1, InheritType: 1, DefaultAttributeIndex: 0, ...values };
    return this.connect(this.add('Model', name, type, all, [['Version', [int(232)]]]), parent);
  }

  /** Returns `{ node, geometry }`. `materials` is an index per polygon. */
  mesh(name, { points, polygons, normals, uvs = [], colors, materials, ...values }) {
    const corners = polygons.flatMap((polygon) => polygon.with(-1, -1 - polygon.at(-1)));
    const geometry = this.add('Geometry', '', 'Mesh', {}, [
      doubles('Vertices', points),
      integers('PolygonVertexIndex', corners),
      ['GeometryVersion', [int(124)]],
      ...(normals ? [layerElement('Normal', 'Normals', 'NormalsIndex', normals)] : []),
      ...uvs.map((set, index) => layerElement('UV', 'UV', 'UVIndex', set, index)),
      ...(colors ? [layerElement('Color', 'Colors', 'ColorIndex', colors)] : []),
      ...(materials
        ? [layerElement('Material', '', 'Materials', { indices: materials, mapping: 'ByPolygon' })]
        : []),
    ]);
    const node = this.node(name, { type: 'Mesh', ...values });
    return { node, geometry: this.connect(geometry, node) };
  }

  /** Each cluster is `{ bone, weights, bound }`: weights by point, and the bone's world matrix when it was bound. */
  skin({ geometry }, clusters, meshBound = new Matrix4()) {
    const skin = this.connect(this.add('Deformer', '', 'Skin'), geometry);
    for (const { bone, weights, bound = new Matrix4() } of clusters) {
      const children = [
        integers('Indexes', Object.keys(weights)),
        doubles('Weights', Object.values(weights)),
        doubles('Transform', bound.clone().invert().multiply(meshBound).elements),
        doubles('TransformLink', bound.elements),
      ];
      this.connect(
        bone,
        this.connect(this.add('Deformer', '', 'Cluster', {}, children, 'SubDeformer'), skin),
      );
    }
  }

  /** `shapes` has, by percentage, the offsets by point. Returns the channel. */
  blendShape({ geometry }, name, shapes, percent = 0) {
    const deformer = this.connect(this.add('Deformer', 'shapes', 'BlendShape'), geometry);
    const fullWeights = doubles('FullWeights', Object.keys(shapes));
    const channel = this.add(
      'Deformer',
      name,
      'BlendShapeChannel',
      { DeformPercent: percent },
      [fullWeights],
      'SubDeformer',
    );
    for (const offsets of Object.values(shapes)) {
      const children = [
        integers('Indexes', Object.keys(offsets)),
        doubles('Vertices', Object.values(offsets)),
      ];
      this.connect(this.add('Geometry', name, 'Shape', {}, children), channel);
    }
    return this.connect(channel, deformer);
  }

  material({ node }, name, values) {
    return this.connect(this.add('Material', name, '', values, [['ShadingModel', ['phong']]]), node);
  }

  /** `content` embeds the image. */
  texture(material, slot, path, { content, ...values } = {}) {
    const paths = [
      ['FileName', [`C:\\Users\\artist\\${path.split('\\').at(-1)}`]],
      ['RelativeFilename', [path]],
    ];
    const texture = this.add('Texture', 'file', '', values, paths);
    this.connect(
      this.add('Video', 'file', 'Clip', {}, [...paths, ...(content ? [['Content', [content]]] : [])]),
      texture,
    );
    return this.connect(texture, material, slot);
  }

  /** Returns the take's first layer. */
  take(name, start = 0, stop = 0) {
    this.stack = this.add(
      'AnimationStack',
      name,
      '',
      { LocalStart: ticks(start), LocalStop: ticks(stop) },
      [],
      'AnimStack',
    );
    this.takes.push(['Take', [name], [['LocalTime', [ticks(start), ticks(stop)]]]]);
    return this.layer();
  }

  /** Adds a layer to the last take. */
  layer(values) {
    return this.connect(
      this.add('AnimationLayer', `layer${this.nextId}`, '', values, [], 'AnimLayer'),
      this.stack,
    );
  }

  /**
   * `components` has one entry, or three. Each is a constant, or a list of keys:
   * `[time, value, interpolation = 'linear', slope after it = 0, slope before the next = 0]`.
   */
  animate(layer, target, property, components) {
    const channels = components.length === 1 ? [`d|${property}`] : ['d|X', 'd|Y', 'd|Z'];
    const defaults = Object.fromEntries(
      channels.map((channel, i) => [channel, components[i][0]?.[1] ?? components[i]]),
    );
    const curveNode = this.add(
      'AnimationCurveNode',
      CURVE_NODE_NAMES[property] ?? property,
      '',
      defaults,
      [],
      'AnimCurveNode',
    );
    this.connect(this.connect(curveNode, layer), target, property);
    components.forEach((keys, i) => {
      if (!Array.isArray(keys)) return;
      const children = [
        ['Default', [0]],
        ['KeyVer', [int(4009)]],
        ['KeyTime', [BigInt64Array.from(keys, ([time]) => ticks(time))]],
        ['KeyValueFloat', [Float32Array.from(keys, ([, value]) => value)]],
        integers(
          'KeyAttrFlags',
          keys.map((key) => KEY_FLAGS[key[2] ?? 'linear']),
        ),
        ['KeyAttrDataFloat', [Float32Array.from(keys.flatMap((key) => [key[3] ?? 0, key[4] ?? 0, 0, 0]))]],
        integers(
          'KeyAttrRefCount',
          keys.map(() => 1),
        ),
      ];
      this.connect(this.add('AnimationCurve', '', '', {}, children, 'AnimCurve'), curveNode, channels[i]);
    });
  }

  records(version = 7400) {
    const header = [
      ['FBXHeaderVersion', [int(1003)]],
      ['FBXVersion', [int(version)]],
      ['Creator', [this.creator]],
    ];
    const kinds = [...new Set(this.objects.map(([kind]) => kind))];
    return [
      ['FBXHeaderExtension', [], header],
      ['GlobalSettings', [], [['Version', [int(1000)]], properties(this.settings)]],
      ['Definitions', [], kinds.map((kind) => ['ObjectType', [kind], []])],
      ['Objects', [], this.objects],
      ['Connections', [], this.connections],
      ['Takes', [], this.takes],
    ];
  }

  binary(options) {
    return writeBinary(this.records(options?.version), options);
  }

  ascii() {
    return writeAscii(this.records());
  }
}

/** Keys from `from` at time 0 to `to` at time 1. */
export const ramp = (from, to) => [
  [0, from],
  [1, to],
];

export const TRIANGLE = {
  points: [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
  ],
  polygons: [[0, 1, 2]],
};

/** As Mixamo writes: centimetres, an empty "Take 001", and a take "mixamo.com". In a second, the arm rises from +X to +Y. */
export function fbxArm({ skin = true, firstId } = {}) {
  const file = new FbxBuilder({ UnitScaleFactor: 1 }, firstId);
  const shoulder = file.node('Shoulder');
  const hand = file.node('Hand', { parent: shoulder, 'Lcl Translation': [100, 0, 0] });
  if (skin) {
    const mesh = file.mesh('Sleeve', {
      points: [
        [0, 0, 0],
        [100, 0, 0],
        [100, 10, 0],
        [0, 10, 0],
      ],
      polygons: [[0, 1, 2, 3]],
      normals: { values: [[0, 0, 1]], indices: [0, 0, 0, 0] },
      uvs: [
        {
          values: [
            [0, 0],
            [1, 0],
            [1, 1],
            [0, 1],
          ],
        },
      ],
    });
    file.skin(mesh, [
      { bone: shoulder, weights: { 0: 1, 3: 1 } },
      { bone: hand, weights: { 1: 1, 2: 1 }, bound: new Matrix4().makeTranslation(100, 0, 0) },
    ]);
    file.cloth = file.material(mesh, 'Cloth', { DiffuseColor: [0.5, 0.25, 1] });
  }
  file.take('Take 001', 0, 3);
  file.animate(file.take('mixamo.com', 0, 1), shoulder, 'Lcl Rotation', [0, 0, ramp(0, 90)]);
  return file;
}
