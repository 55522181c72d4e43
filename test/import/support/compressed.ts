import { WebIO } from '@gltf-transform/core';
import { EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer/encoder';
import { arm, primitiveOf } from './gltf-builder.js';

export function compressedArm(method) {
  const gltf = arm();
  primitiveOf(gltf).indices = gltf.accessor('SCALAR', Uint16Array.of(0, 1, 2));
  return compress(gltf, method);
}

/** A GLB, compressed with 'draco' or 'meshopt' by their makers' encoders. */
export async function compress(gltf, method) {
  await MeshoptEncoder.ready;
  const settings =
    typeof location === 'undefined'
      ? {}
      : { locateFile: () => '/node_modules/draco3dgltf/draco_encoder.wasm' };
  const io = new WebIO()
    .registerExtensions([EXTMeshoptCompression, KHRDracoMeshCompression])
    .registerDependencies({
      'draco3d.encoder': await draco.createEncoderModule(settings),
      'meshopt.encoder': MeshoptEncoder,
    });
  const document = await io.readBinary(gltf.glb());
  if (method === 'draco') document.createExtension(KHRDracoMeshCompression).setRequired(true);
  else
    document.createExtension(EXTMeshoptCompression).setRequired(true).setEncoderOptions({ method: 'filter' });
  return io.writeBinary(document);
}

export function splitGlb(glb) {
  const end = 20 + new DataView(glb.buffer, glb.byteOffset).getUint32(12, true);
  return { json: JSON.parse(new TextDecoder().decode(glb.subarray(20, end))), binary: glb.slice(end + 8) };
}
