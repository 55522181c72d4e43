// Decodes primitives that use KHR_draco_mesh_compression. This module and the decoder are loaded on demand.
import type { DecoderModule } from 'draco3dgltf';
import { LoadJob } from '../load-job.js';
import { locate } from '../source/locate.js';
import { readUrl } from '../source/read-url.js';
import { COMPONENT_TYPES, type Accessors, type Components } from './accessors.js';
import type { GltfJson } from './gltf-json.js';
import type { Primitive } from './schema.js';

const DATA_TYPES = {
  5120: 'DT_INT8',
  5121: 'DT_UINT8',
  5122: 'DT_INT16',
  5123: 'DT_UINT16',
  5124: 'DT_INT32',
  5125: 'DT_UINT32',
  5126: 'DT_FLOAT32',
} as const;

/** By the URL of their WebAssembly; '' for the one in this package. */
const modules = new Map<string, DecoderModule>();

/** The caller or this package chose the location, not a model, so the sandbox does not apply. */
async function readWasm(location: string | URL, signal?: AbortSignal): Promise<Uint8Array> {
  return (await readUrl(new LoadJob('the decoder', signal), locate(location), { label: 'the file' })).bytes;
}

async function loadModule(job: LoadJob, wasmUrl: string): Promise<DecoderModule> {
  try {
    const [{ default: draco }, wasmBinary] = await Promise.all([
      import('draco3dgltf'),
      readWasm(wasmUrl || (await import('./draco-wasm.js')).DRACO_WASM_URL, job.signal),
    ]);
    const module = await draco.createDecoderModule({ wasmBinary, printErr: () => {} });
    modules.set(wasmUrl, module);
    return module;
  } catch (cause) {
    job.signal?.throwIfAborted();
    throw job.decoderFailed(wasmUrl ? `Draco (${wasmUrl})` : 'Draco', cause);
  }
}

export interface DracoMesh {
  /** By accessor. */
  readonly attributes: Map<number, Components>;
  /** Three vertices per triangle, whatever the primitive's mode, and whether or not it has indices. */
  readonly faces: Uint32Array;
}

export async function decodeDraco(
  json: GltfJson,
  accessors: Accessors,
  primitive: Primitive,
  label: string,
  wasmUrl: string | URL = '',
): Promise<DracoMesh> {
  const { job } = json;
  const { bufferView, attributes } = primitive.extensions!.KHR_draco_mesh_compression!;
  const bytes = accessors.views.bytes(bufferView);
  job.check('vertices', accessors.count(primitive.attributes.POSITION));
  const draco = modules.get(String(wasmUrl)) ?? (await loadModule(job, String(wasmUrl)));
  await job.pause();

  const undecodable = (cause?: unknown): Error =>
    job.damaged(`the Draco data of ${label} cannot be decoded`, cause);
  const [decoder, buffer, mesh] = [new draco.Decoder(), new draco.DecoderBuffer(), new draco.Mesh()];
  const copyOut = (
    type: keyof typeof DATA_TYPES,
    length: number,
    write: (bytes: number, at: number) => unknown,
  ): Components => {
    const ComponentArray = COMPONENT_TYPES[type].Array;
    const byteLength = length * ComponentArray.BYTES_PER_ELEMENT;
    job.spend('bytes of decoded data', byteLength);
    const at = draco._malloc(byteLength);
    const isWritten = at !== 0 && write(byteLength, at) !== false;
    const copy = draco.HEAPU8.slice(at, at + byteLength);
    draco._free(at);
    if (!isWritten) throw undecodable();
    return new ComponentArray(copy.buffer);
  };
  try {
    try {
      buffer.Init(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), bytes.length);
      if (!decoder.DecodeBufferToMesh(buffer, mesh).ok()) throw new Error('The decoder refused it.');
    } catch (cause) {
      // A trap leaves the module's heap in an unknown state.
      modules.delete(String(wasmUrl));
      throw undecodable(cause);
    }
    job.check('vertices', mesh.num_points());
    job.check('triangles', mesh.num_faces());
    const decoded = new Map<number, Components>();
    for (const [name, id] of Object.entries(attributes)) {
      const accessor = primitive.attributes[name];
      if (typeof accessor !== 'number') continue;
      const { componentType } = json.get('accessors', accessor);
      const type = componentType === 5130 ? 5126 : componentType;
      const attribute = decoder.GetAttributeByUniqueId(mesh, id);
      const isFound = (attribute as unknown as { ptr: number }).ptr !== 0;
      if (!isFound || attribute.num_components() !== accessors.width(accessor)) throw undecodable();
      const values = copyOut(type, mesh.num_points() * accessors.width(accessor), (byteLength, at) =>
        decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, draco[DATA_TYPES[type]], byteLength, at),
      );
      decoded.set(accessor, values);
    }
    const faces = copyOut(5125, mesh.num_faces() * 3, (byteLength, at) =>
      decoder.GetTrianglesUInt32Array(mesh, byteLength, at),
    );
    return { attributes: decoded, faces: faces as Uint32Array };
  } finally {
    if (modules.get(String(wasmUrl)) === draco)
      for (const object of [mesh, buffer, decoder]) draco.destroy(object);
  }
}
