// In: a material's `Shading`. Out: the nodes that apply it to any three.js material.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import type { ShadingImages } from '../adapter-support/shading/shading-images.js';
import type { Shading, ShadingTexture } from '../adapter-support/shading/shading.js';
import { cached } from '../common/cached.js';
import type { CrowdDrawing } from '../index.js';
import { renameIdentifiers } from '../wgsl/rename.js';
import { WRAPPING } from './default-materials.js';
import { includeContract, recordInEitherStage } from './nodes.js';

const {
  bool,
  context,
  float,
  Fn,
  reference,
  sampler,
  screenCoordinate,
  texture,
  uniform,
  uv,
  vec2,
  vec3,
  vec4,
  wgsl,
  wgslFn,
} = TSL;

type Node = THREE.Node | null;

/** What the nodes read of a material. Each kind of material has only some of these. */
export type ShadedMaterial = THREE.Material &
  Partial<Record<NodeKey, Node>> &
  Partial<Record<'map' | 'alphaMap' | 'emissiveMap', THREE.Texture | null>> &
  Partial<Record<'color' | 'emissive', THREE.Color>>;

export type NodeKey =
  'colorNode' | 'emissiveNode' | 'opacityNode' | 'maskNode' | 'maskShadowNode' | 'normalNode' | 'contextNode';

/**
 * three.js applies a texture's own matrix to whatever uv it is given, and curves come after that matrix.
 * So this gives the uv that the matrix takes to the moved point.
 */
const UV_BEFORE_MATRIX = `fn phalanxUvBeforeMatrix(record: u32, uv: vec2f, m: mat3x3f) -> vec2f {
  let own = (m * vec3f(uv, 1.0)).xy;
  let shift = phalanxMoveUv(record, own) - own;
  let area = m[0].x * m[1].y - m[1].x * m[0].y;
  return uv + mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * shift / select(area, 1.0, area == 0.0);
}`;

/** The nodes of one of a crowd object's materials. */
export class ShadingNodes {
  private readonly textures: THREE.Texture[];
  private readonly code: THREE.CodeNode;
  private readonly functions = new Map<string, (...inputs: THREE.Node[]) => THREE.Node>();
  private readonly movesUv: boolean;

  constructor(
    private readonly shading: Shading,
    drawing: CrowdDrawing,
    images: ShadingImages,
  ) {
    this.movesUv = shading.changes.has('uvOffset') || shading.changes.has('uvScale');
    this.textures = shading.textures.map((source) => arrayTexture(source, drawing, images));
    const names = shading.textures.map(({ name }) => name);
    const bindings = this.textures.map((each, at) => sampler(texture(each, vec2()).setName(names[at])));
    // three.js names a texture's sampler after it.
    const renamed = renameIdentifiers(shading.wgsl, (name) => {
      const owner = names.find((each) => name === `${each}Sampler`);
      return owner && `${owner}_sampler`;
    });
    this.code = wgsl(renamed, [includeContract(drawing).current, ...bindings] as never[]);
  }

  /** Whether the colour node samples the base colour texture, so that three.js must not sample it for shadows too. */
  replacesMap(own: ShadedMaterial): boolean {
    return (
      !own.colorNode && (this.shading.hasVariants || this.movesUv || this.shading.changes.has('baseColor'))
    );
  }

  /** The material's nodes with the shading applied. Those that it does not affect are left out. */
  apply(own: ShadedMaterial): Partial<Record<NodeKey, Node>> {
    const { changes } = this.shading;
    return {
      colorNode: this.withMovedUv(this.color(own)),
      ...(changes.has('emissive') && { emissiveNode: this.emissive(own) }),
      ...(changes.has('opacity') && this.fading(own)),
      ...(this.movesUv && {
        contextNode: this.withMovedUv(own.contextNode ?? null),
        // three.js clears the context's uv for normals.
        normalNode: this.withMovedUv(own.normalNode ?? TSL.materialNormal),
      }),
    };
  }

  dispose(): void {
    for (const each of this.textures) each.dispose();
  }

  private color(own: ShadedMaterial): THREE.Node {
    const { changes, hasVariants } = this.shading;
    const changed = (color: THREE.Node<'vec4'>): THREE.Node<'vec4'> =>
      changes.has('baseColor')
        ? color.add(vec4(this.call<'vec3'>('BaseColorChange', 'vec3f'), 0)).max(0)
        : color;
    const meshUv = Fn(({ geometry }: THREE.NodeBuilder) => (geometry?.hasAttribute('uv') ? uv() : vec2()))();
    // A colour node takes the place of a map, and so of the variants that stand for the map.
    const outfit = this.call<'vec4'>(own.colorNode ? 'Colors' : 'Outfit', 'vec4f', ['vec2f', meshUv]);
    if (!this.replacesMap(own))
      return changed(vec4((own.colorNode ?? TSL.materialColor) as THREE.Node<'vec4'>)).mul(outfit);
    const color = changed(vec4(own.color ? property<'vec3'>(own, 'color', 'color') : vec3(), 1)).mul(outfit);
    return own.map && !hasVariants ? color.mul(property<'vec4'>(own, 'map', 'texture')) : color;
  }

  private emissive(own: ShadedMaterial): THREE.Node {
    const change = this.call<'vec3'>('EmissiveChange', 'vec3f');
    if (own.emissiveNode)
      return vec3(own.emissiveNode as THREE.Node<'vec3'>)
        .add(change)
        .max(0);
    const added = own.emissiveMap ? change.mul(property<'vec4'>(own, 'emissiveMap', 'texture').rgb) : change;
    return (own.emissive ? added.add(TSL.materialEmissive) : added).max(0);
  }

  private fading(own: ShadedMaterial): Partial<Record<NodeKey, Node>> {
    const opacity = float((own.opacityNode as THREE.Node<'float'>) ?? property(own, 'opacity', 'float'));
    const change = this.call<'float'>('OpacityChange', 'f32');
    const faded = this.wrap<'float'>(
      'phalanxOpacity',
      'f32',
      ['f32', opacity],
      ['f32', change],
      ['bool', bool(own.transparent)],
    );
    const isKept = this.wrap<'bool'>(
      'phalanxIsDissolved',
      'bool',
      ['f32', opacity],
      ['f32', change],
      ['vec2f', screenCoordinate],
    ).not();
    const and = (mask: Node | undefined): THREE.Node =>
      mask ? bool(mask as THREE.Node<'bool'>).and(isKept) : isKept;
    return {
      opacityNode:
        own.alphaMap && !own.opacityNode ? faded.mul(property<'float'>(own, 'alphaMap', 'texture')) : faded,
      maskShadowNode: and(own.maskShadowNode ?? own.maskNode),
      ...(!own.transparent && { maskNode: and(own.maskNode) }),
    };
  }

  /** Moves every 2D texture in a node that has no uv of its own. */
  private withMovedUv(node: Node): Node {
    if (!this.movesUv) return node;
    const moved = this.define(UV_BEFORE_MATRIX);
    const getUV = ({ value }: THREE.TextureNode, { shaderStage }: { shaderStage: string }): Node =>
      shaderStage === 'fragment' && value?.mapping === THREE.UVMapping
        ? moved(recordInEitherStage, uv(value.channel), uniform(value.matrix))
        : null;
    return context(node as THREE.Node, { getUV });
  }

  /** Calls one of the shading's functions of a record. */
  private call<Type extends string>(
    name: string,
    type: string,
    ...inputs: [string, THREE.Node][]
  ): THREE.Node<Type> {
    return this.wrap(`phalanx${name}`, type, ['u32', recordInEitherStage], ...inputs);
  }

  /** TSL can call only the one function that a node declares, so each gets a wrapper. Inputs come with their WGSL types. */
  private wrap<Type extends string>(
    name: string,
    type: string,
    ...inputs: [string, THREE.Node][]
  ): THREE.Node<Type> {
    const parameters = inputs.map(([inputType], at) => `input${at}: ${inputType}`);
    const names = inputs.map((_, at) => `input${at}`);
    const wrapper = this.define(`fn ${name}Node(${parameters}) -> ${type} { return ${name}(${names}); }`);
    return wrapper(...inputs.map(([, node]) => node)) as THREE.Node<Type>;
  }

  /** Each function is made once, since a shader that held two copies would not compile. */
  private define(source: string): (...inputs: THREE.Node[]) => THREE.Node {
    return cached(this.functions, source, () => wgslFn(source, [this.code]) as never);
  }
}

/** Unlike `materialReference`, this also works in the shadow pass, which draws with another material. */
function property<Type extends string>(own: THREE.Material, key: string, type: string): THREE.Node<Type> {
  return reference(key, type as 'float', own) as unknown as THREE.Node<Type>;
}

function arrayTexture(source: ShadingTexture, drawing: CrowdDrawing, images: ShadingImages): THREE.Texture {
  const { wrapU = 'repeat', wrapV = 'repeat', filter = 'linear' } = source.layers[0];
  const made = Object.assign(new THREE.ExternalTexture(), {
    isArrayTexture: true,
    wrapS: WRAPPING[wrapU],
    wrapT: WRAPPING[wrapV],
    magFilter: filter === 'linear' ? THREE.LinearFilter : THREE.NearestFilter,
    generateMipmaps: false,
  });
  // Each renderer reads this once. So the renderer that follows a device loss gets a texture on the new device.
  return Object.defineProperty(made, 'sourceTexture', {
    get: () => (drawing.device ? images.texture(drawing.device, source) : null),
  });
}
