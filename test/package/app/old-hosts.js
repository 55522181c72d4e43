// Uses each adapter as its manual says, and prints the error that it gets.
// Old releases of three.js read these browser globals as they load.
globalThis.self ??= globalThis;
globalThis.navigator ??= {};

const failure = (attempt) => attempt().catch(({ name, code, message }) => ({ name, code, message }));

const three = await failure(async () => {
  const { WebGPURenderer } = await import('three/webgpu');
  const { rendererDevice } = await import('phalanx-gpu/three');
  await rendererDevice(new WebGPURenderer({ canvas: { style: {} } }));
});
const babylon = await failure(async () => {
  const { NullEngine } = await import('@babylonjs/core/Engines/nullEngine.js');
  const { engineDevice } = await import('phalanx-gpu/babylon');
  engineDevice(new NullEngine());
});
console.log(JSON.stringify({ three, babylon }));
