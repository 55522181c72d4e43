import { aim, clip, createEngine, loadCharacter, stateMachine } from 'phalanx-gpu';

/** A graph, root motion and a modifier: the arm travels half a metre, and points up. */
export async function elbowPosition(source) {
  const engine = await createEngine();
  try {
    const crowd = await engine.createCrowd({
      character: await loadCharacter(source),
      graph: stateMachine({ states: { move: clip('bend', { velocity: [1, 0, 0] }) } }),
      rootMotion: true,
      modifiers: [aim({ joint: 'shoulder', target: { position: [0.5, 5, 0] } })],
    });
    const id = crowd.spawn();
    engine.update(0.5);
    return [...(await crowd.readJoints(id, { joints: ['elbow'] })).subarray(12, 15)];
  } catch ({ code, message }) {
    return { code, message };
  } finally {
    engine.destroy();
  }
}
