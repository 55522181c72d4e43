// Drives the solver without a crowd, for tests that need what no public call gives: each body's velocity.
import { Quaternion, Vector3 } from 'three';
import { TABLE_USAGE, USAGE } from '../../src/gpu/buffers/memory.js';
import { GpuContext } from '../../src/gpu/context.js';
import { Commands } from '../../src/gpu/passes/commands.js';
import { ModifierRig } from '../../src/modifiers/stack/modifier-rig.js';
import { BODY, CONTROL, HEADER, RAGDOLLS_PER_BLOCK, stateBytes } from '../../src/ragdoll/layout.js';
import { centerOf, packModel } from '../../src/ragdoll/model-data.js';
import { Physics } from '../../src/ragdoll/solver/physics.js';

const vector = (values) => new Vector3(...values);

/** Each body's centre, from the first body's and all rotations. */
function centersOf(bodies, rotations, first, scale) {
  const centers = [];
  bodies.forEach((body, index) => {
    const fromPivot = (of, rotation) =>
      vector(centerOf(of)).sub(vector(body.pivot)).multiplyScalar(scale).applyQuaternion(rotation);
    if (index === 0) return centers.push(first.clone());
    const pivot = centers[body.parent].clone().sub(fromPivot(bodies[body.parent], rotations[body.parent]));
    centers.push(pivot.add(fromPivot(body, rotations[index])));
  });
  return centers;
}

/**
 * Each of `dolls` has a `position` for its first body, and may have `rotations`, `velocities` and `spins` for its
 * bodies, an `origin` and a `scale`.
 */
export async function createSolverHarness(device, character, model, options, dolls) {
  const context = await GpuContext.create(device);
  const { memory } = context;
  const { bodies } = model;
  const physics = new Physics(new ModifierRig(character, 'ragdoll'), model, options);
  const solver = await physics.createGpu(context);
  const vectors = HEADER.vectors + bodies.length * BODY.vectors;
  const headerAt = (row, part) =>
    4 *
    ((row - (row % RAGDOLLS_PER_BLOCK)) * vectors + (row % RAGDOLLS_PER_BLOCK) + part * RAGDOLLS_PER_BLOCK);
  const bodyAt = (row, body, part) => headerAt(row, HEADER.vectors + body * BODY.vectors + part);

  const states = new Float32Array(stateBytes(dolls.length, bodies.length) / 4);
  const controls = new Uint32Array(dolls.length * CONTROL.words);
  dolls.forEach((doll, row) => {
    const { origin = [0, 0, 0], scale = 1, rotations = bodies.map(() => new Quaternion()) } = doll;
    controls[row * CONTROL.words + CONTROL.poseRow] = row + 1;
    controls[row * CONTROL.words + CONTROL.dynamicBodies] = 2 ** bodies.length - 1;
    states.set([...origin, scale], headerAt(row, HEADER.origin));
    centersOf(bodies, rotations, doll.position, scale).forEach((center, index) => {
      const { pivot, parent } = bodies[index];
      const anchor = vector(pivot).sub(vector(centerOf(bodies[Math.max(parent, 0)])));
      states.set([...center, scale], bodyAt(row, index, BODY.center));
      states.set(rotations[index].toArray(), bodyAt(row, index, BODY.rotation));
      states.set(anchor.multiplyScalar(scale).toArray(), bodyAt(row, index, BODY.anchor));
      states.set(doll.velocities?.[index].toArray() ?? [], bodyAt(row, index, BODY.velocity));
      states.set(doll.spins?.[index].toArray() ?? [], bodyAt(row, index, BODY.angularVelocity));
    });
  });
  const bindings = {
    frame: { buffer: memory.create('frame', 256, USAGE.uniform | USAGE.copyTo) },
    ragdollModel: { buffer: memory.createFilled('model', packModel(model), USAGE.uniform) },
    ragdollControls: { buffer: memory.createFilled('controls', controls, TABLE_USAGE) },
    ragdollStates: { buffer: memory.createFilled('states', states, TABLE_USAGE) },
  };

  return {
    physics,
    update(dt = 1 / 60, impulses = []) {
      memory.write(bindings.frame.buffer, 4, Float32Array.of(dt));
      const commands = new Commands(context);
      solver.encode(commands, dolls.length, bindings, impulses);
      commands.submit();
    },
    /** For each ragdoll: `isAsleep`, and its `bodies`, with positions from its origin. */
    async read() {
      const commands = new Commands(context);
      const bytes = context.channel.read(commands, bindings.ragdollStates.buffer, states.byteLength);
      commands.submit();
      const floats = new Float32Array(await bytes);
      return dolls.map((_, row) => ({
        isAsleep: floats[headerAt(row, HEADER.status) + 1] === 1,
        bodies: bodies.map((_, body) => ({
          center: new Vector3().fromArray(floats, bodyAt(row, body, BODY.center)),
          rotation: new Quaternion().fromArray(floats, bodyAt(row, body, BODY.rotation)),
          velocity: new Vector3().fromArray(floats, bodyAt(row, body, BODY.velocity)),
          spin: new Vector3().fromArray(floats, bodyAt(row, body, BODY.angularVelocity)),
        })),
      }));
    },
    destroy: () => memory.destroyAll(),
  };
}
