// The work of `layers`, for Phalanx and for three.js: a walk and a run, an aim over the upper body, and an additive sway.
import { add2, blend2, clip, createCharacter, createEngine, type Character } from 'phalanx-gpu';
import * as THREE from 'three';
import { gridPositions, type BlendingCrowd } from './blending-crowd.js';
import { gpuDone, inBatches } from './gpu-timing.js';
import { cycleClip, walkingHumanoid } from './humanoid.js';
import { mixerPeer, threeCharacter, toThreeClip, type Peer, type ThreeCharacter } from './three-peer.js';

/** The mask is this joint and all below it: 54 of the 64. */
const UPPER_BODY = 'Spine';
/** Under 1, so that the walk and the run count on every joint. */
const AIM_AMOUNT = 0.75;
const SWAY_AMOUNT = 0.6;

/** `walkingHumanoid` with two more clips, 'aim' and 'sway'. */
export function layeredHumanoid(lean = false): Character {
  const { skeleton, clips } = walkingHumanoid(lean);
  const aim = cycleClip(skeleton, { name: 'aim', duration: 2, swing: 0.4, lean });
  const sway = cycleClip(skeleton, { name: 'sway', duration: 3, swing: 0.1, lean });
  return createCharacter({ skeleton, clips: [...clips, aim, sway] });
}

/** Characters on a grid, each from a random start in the clips. */
export async function layeredCrowd(device: GPUDevice, count: number): Promise<BlendingCrowd> {
  const [walk, run, aim, sway] = ['walk', 'run', 'aim', 'sway'].map((name) =>
    clip(name, { randomStart: true }),
  );
  const aiming = blend2(AIM_AMOUNT, blend2(0.5, walk, run), aim, { mask: { subtrees: [UPPER_BODY] } });
  const graph = add2(SWAY_AMOUNT, aiming, sway, { reference: 'firstFrame' });
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ character: layeredHumanoid(), graph, maxVisible: count });
  const ids = crowd.spawnMany(count, { position: gridPositions(count) });

  const submitFrame = (): void => engine.update(1 / 60);
  const verify = async (): Promise<void> => {
    const { posed } = await engine.readStats();
    if (posed !== count) throw new Error(`Only ${posed} of ${count} characters were posed.`);
    if (crowd.activeClips(ids[0]).length !== 4) throw new Error('The characters do not play four clips.');
  };
  const batches = await inBatches(submitFrame, () => gpuDone(device));
  return { engine, crowd, ids, submitFrame, batches, verify };
}

/** The same blend in three.js, on clips without still tracks. It has no masks, so the aim loses the other joints' tracks. */
export function layeredPeer(count: number): Peer {
  const { skeleton, clips } = layeredHumanoid(true);
  const [walk, run, aim, sway] = [...clips].map(toThreeClip);
  const isMasked = (joint: number): boolean =>
    joint >= 0 && (skeleton.names[joint] === UPPER_BODY || isMasked(skeleton.parents[joint]));
  aim.tracks = aim.tracks.filter(({ name }) => isMasked(skeleton.names.indexOf(name.split('.')[0])));
  THREE.AnimationUtils.makeClipAdditive(sway);

  return mixerPeer(count, (time): ThreeCharacter => {
    const character = threeCharacter(skeleton, [walk, run], time);
    const play = (layer: THREE.AnimationClip, weight: number): unknown =>
      Object.assign(character.mixer.clipAction(layer).play(), { weight, time: time % layer.duration });
    // The mixer divides by the sum of the weights, to which the walk and the run give 1.
    play(aim, AIM_AMOUNT / (1 - AIM_AMOUNT));
    play(sway, SWAY_AMOUNT);
    return character;
  });
}
