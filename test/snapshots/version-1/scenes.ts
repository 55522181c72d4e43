// The scenes whose version 1 snapshots are in fixtures.json. They take the package as `P`, so that record.ts can run them
// on the release that wrote that version. Changing a scene makes its fixture wrong: add a scene instead.

const yaw = (angle) => [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)];
const roll = (angle) => [0, 0, Math.sin(angle / 2), Math.cos(angle / 2)];
const moments = (list = {}) =>
  Object.entries(list).flatMap(([name, times]) => [times].flat().map((time) => ({ name, time })));

export function makeCharacter(P, pace = 1) {
  const skeleton = P.createSkeleton({
    name: 'biped',
    joints: [
      { name: 'root' },
      { name: 'hips', parent: 'root', translation: [0, 1, 0] },
      { name: 'chest', parent: 'hips', translation: [0, 0.4, 0] },
      { name: 'arm', parent: 'chest', translation: [0.2, 0, 0] },
      { name: 'forearm', parent: 'arm', translation: [0.3, 0, -0.02] },
      { name: 'hand', parent: 'forearm', translation: [0.3, 0, 0.02] },
      { name: 'head', parent: 'chest', translation: [0, 0.3, 0] },
      { name: 'foot', parent: 'hips', translation: [0, -1, 0] },
    ],
    morphs: ['smile', 'blink', 'frown', 'gape'],
  });
  const makeClip = (name, seconds, swing, { travel, turn, events, markers } = {}) => {
    const times = [0, 0.25, 0.5, 0.75, 1].map((share) => share * seconds * pace);
    const tracks = [
      { joint: 'chest', path: 'rotation', times, values: [0, 1, 0, -1, 0].flatMap((a) => roll(a * swing)) },
      { joint: 'arm', path: 'rotation', times, values: [1, 0, -1, 0, 1].flatMap((a) => yaw(a * swing)) },
    ];
    const shares = [0, 0.1, 0.5, 0.8, 1];
    if (travel)
      tracks.push({
        joint: 'root',
        path: 'translation',
        times,
        values: shares.flatMap((s) => travel.map((v) => v * s)),
      });
    if (turn)
      tracks.push({ joint: 'root', path: 'rotation', times, values: shares.flatMap((s) => yaw(s * turn)) });
    const withPayloads = moments(events).map((event, index) => ({ ...event, payload: { index } }));
    return P.createClip({ name, skeleton, tracks, events: withPayloads, markers: moments(markers) });
  };
  const clips = [
    makeClip('idle', 2, 0.1),
    makeClip('walk', 1, 0.3, {
      travel: [0, 0, 1.2],
      events: { step: [0, 0.5] },
      markers: { left: 0, right: 0.5 },
    }),
    makeClip('run', 0.6, 0.5, {
      travel: [0, 0, 2],
      events: { step: [0.1, 0.4] },
      markers: { right: 0.1, left: 0.4 },
    }),
    makeClip('curve', 1.1, 0.2, { travel: [0.3, 0, 1], turn: 0.7 }),
    makeClip('attack', 0.75, 0.9, {
      events: { swing: [0, 0.2], hit: 0.4 },
      markers: { from: 0.25, to: 0.5 },
    }),
  ];
  const mesh = (name, joint) =>
    P.createMesh({
      ...{
        name,
        skeleton,
        positions: [0, 1, 0, 1, 1, 0, 0, 2, 0],
        joints: [joint, joint, joint],
        weights: [1, 1, 1],
      },
      morphTargets: [0, 1, 2, 3].map((morph) => ({
        morph,
        positions: Array(3)
          .fill([0.1 * morph, 0.1, 0.2])
          .flat(),
      })),
    });
  return P.createCharacter({ skeleton, clips, meshes: [mesh('body', 2), mesh('helmet', 6)] });
}

const upperBody = { subtrees: ['chest'] };
const setAll = (crowd, ids, name, values) => crowd.parameter(name).set(ids, values);

function gaits({ blendSpace1D, clip }, options) {
  return blendSpace1D(
    'speed',
    [
      [0, clip('idle')],
      [1, clip('walk')],
      [3, clip('run')],
    ],
    options,
  );
}

/**
 * `beats` are commands on three characters, each followed by a step. The snapshot is taken after the commands of the
 * beat `savedAt`, before its step.
 */
export const SCENES = {
  'clips in mid-fade, queued and paused': {
    options: () => ({ rootMotion: true }),
    savedAt: 3,
    beats: [
      (crowd, ids) => crowd.play(ids, 'walk', { time: 0.2 }),
      (crowd, ids) => crowd.play(ids, 'curve', { fade: 1.5, curve: 'smooth', speed: 1.3 }),
      (crowd, [a, b, c]) => {
        crowd.play(a, 'run', { fade: 0.9, loop: 'pingPong' });
        crowd.queue([a, b], 'attack', { loop: 'none', fade: 0.3, section: ['from', null], curve: 'easeIn' });
        crowd.queue(b, 'idle', { time: 0.4, velocity: [0, 0, 0.5], speed: -1 });
        crowd.pause(c);
      },
      (crowd, [, b]) => crowd.setSpeed(b, 1.5),
      (crowd, [, , c]) => crowd.resume(c),
    ],
  },
  'events that wait, a free slot, a fixed step and a library of its own': {
    options: () => ({ fixedStep: 0.1 }),
    hasOwnClips: true,
    savedAt: 2,
    beats: [
      (crowd, [, b], ownClips) => crowd.setClips(b, ownClips),
      (crowd) => crowd.despawn(crowd.spawnMany(3).subarray(0, 2)),
      (crowd, ids) => crowd.play(ids, 'attack', { time: 0.2, loop: 'none' }),
    ],
  },
  'root motion that the game takes': {
    options: (P) => ({
      rootMotion: { apply: false },
      graph: P.blend2('mix', P.clip('walk'), P.clip('curve')),
    }),
    savedAt: 2,
    beats: [(crowd, ids) => setAll(crowd, ids, 'mix', [0, 0.4, 1])],
  },
  'every blend, smoothed and synced': {
    options: ({
      add2,
      add3,
      blend2,
      blend3,
      blendSpace2D,
      clip,
      restPose,
      sub2,
      timeScale,
      timeSeek,
      ...P
    }) => {
      const corners = [
        [[0, 0], clip('idle')],
        [[1, 0], clip('curve')],
        [[0, 1], clip('walk', { startAt: 0.3 })],
      ];
      const space = blendSpace2D(['x', 'y'], corners, { smoothing: 0.3 });
      const three = blend3(
        'x',
        clip('run', { speed: -1 }),
        gaits({ ...P, clip }, { sync: 'markers', smoothing: 0.2 }),
        space,
        { sync: 'time' },
      );
      const masked = blend2('y', three, timeSeek('aim', clip('attack', { speed: 0.5 })), {
        mask: upperBody,
        smoothing: 0.25,
      });
      const added = add3('x', clip('attack'), add2(0.5, masked, clip('idle')), clip('run'), {
        smoothing: 0.4,
        reference: 'firstFrame',
      });
      const still = blend2(0.3, restPose(), clip('walk', { speed: 0 }), { sync: 'phase' });
      return { rootMotion: true, mostSteps: 32, graph: timeScale('rate', sub2('y', added, still)) };
    },
    savedAt: 3,
    beats: [
      (crowd, ids) => setAll(crowd, ids, 'speed', [0.5, 2, 3]),
      (crowd, ids) => (setAll(crowd, ids, 'x', [-0.6, 0.5, 0.2]), setAll(crowd, ids, 'y', [0.3, 0.4, 0.9])),
      (crowd, ids) => (setAll(crowd, ids, 'rate', [1, 1.4, -0.7]), crowd.timeSeek('aim').seek(ids[0], 0.5)),
      (crowd, ids) => setAll(crowd, ids, 'speed', [2.5, 0.2, 1]),
    ],
  },
  'discrete spaces in mid-fade': {
    options: (P) => {
      const corners = [
        [[0, 0], P.clip('idle')],
        [[1, 0], gaits(P, { mode: 'carry', fade: 0.8 })],
        [[0, 1], P.clip('curve')],
      ];
      return {
        rootMotion: true,
        graph: P.blendSpace2D(['x', 'y'], corners, { mode: 'discrete', fade: 1.1, smoothing: 0.05 }),
      };
    },
    savedAt: 3,
    beats: [
      (crowd, ids) => setAll(crowd, ids, 'speed', 1),
      (crowd, ids) => setAll(crowd, ids, 'x', [1, 1, 0]),
      (crowd, ids) => (setAll(crowd, ids, 'speed', 3), setAll(crowd, ids, 'y', [0, 0, 1])),
      () => {},
      (crowd, [a]) => setAll(crowd, a, 'x', 0),
    ],
  },
  'one-shots that fade, are fired again and wait to restart': {
    options: ({ clip, oneShot }) => {
      const autoRestart = { delay: 0.5, randomDelay: 0.6 };
      const twitch = oneShot('twitch', clip('walk'), clip('run', { speed: 3 }), {
        mode: 'add',
        autoRestart,
        mask: upperBody,
      });
      const fades = { fadeIn: 0.6, fadeOut: 0.5, curve: [0, 0.8, 1], pauseBase: true };
      return { rootMotion: true, graph: oneShot('swing', twitch, clip('attack', { speed: 0.5 }), fades) };
    },
    savedAt: 3,
    beats: [
      (crowd, ids) => (crowd.setSeed(ids[0], 4e9), crowd.oneShot('twitch').fire(ids)),
      (crowd, ids) => crowd.oneShot('swing').fire(ids),
      (crowd, [a]) => crowd.oneShot('swing').fire(a),
      (crowd, [, b]) => crowd.oneShot('swing').fadeOut(b),
    ],
  },
  'nested machines in mid-fade, on a journey and stopped': {
    options: ({ clip, stateMachine, transition, ...P }) => {
      const stances = { low: clip('idle'), high: clip('curve'), lunge: clip('attack', { loop: 'none' }) };
      const stance = transition('stance', stances, {
        fade: 0.9,
        curve: [0, 0.2, 1],
        resume: ['high'],
        autoAdvance: ['lunge'],
      });
      const combat = stateMachine({
        fade: 0.7,
        states: { guard: stance, strike: clip('attack', { loop: 'none' }) },
      });
      const graph = stateMachine({
        parameters: { health: 100, grounded: true },
        states: {
          move: gaits({ ...P, clip }),
          draw: clip('attack', { loop: 'none' }),
          combat,
          dead: clip('idle', { loop: 'none' }),
        },
        transitions: [
          { from: 'move', to: 'draw', fade: 0.8, curve: [0, 0.6, 0.9, 1] },
          { from: 'draw', to: 'combat', switch: 'atEnd', fade: 0.2 },
          {
            from: 'combat',
            to: 'move',
            trigger: 'flee',
            when: 'grounded',
            fade: 1.2,
            reset: false,
            curve: 'easeOut',
          },
          { from: 'move', to: 'dead', switch: 'atEnd', trigger: 'fall', fade: 0.1 },
          { from: 'dead', to: 'end', switch: 'atEnd', when: 'health <= 0' },
        ],
      });
      return { rootMotion: true, graph: { version: 1, root: graph } };
    },
    savedAt: 3,
    beats: [
      (crowd, ids) => (setAll(crowd, ids, 'speed', 0.4), crowd.stateMachine().start(ids[0], 'combat')),
      (crowd, [a, , c]) => (crowd.transition('stance').select(a, 'high'), crowd.parameter('fall').fire(c)),
      (crowd, [a, b, c]) => (crowd.travel([a, b], 'combat/strike'), setAll(crowd, c, 'health', 0)),
      (crowd, [a]) => {
        crowd.parameter('flee').fire(a);
        crowd.stateMachine().stop(crowd.spawn(), { fade: 1 });
        crowd.setActive(crowd.spawn(), false);
      },
    ],
  },
  'modifier inputs and looks': {
    options: ({ boneOverride, lookAt, twoBoneIk }) => ({
      modifiers: [
        twoBoneIk({ name: 'reach', tip: 'hand', influence: 0.9, follows: ['head'] }),
        lookAt({ name: 'gaze', joints: ['head'], forward: [0, 0, 1] }),
        boneOverride({ name: 'pin', joint: 'foot' }),
      ],
    }),
    isDrawn: true,
    savedAt: 2,
    beats: [
      (crowd, ids) => crowd.play(ids, 'walk'),
      (crowd, [a, b, c]) => {
        crowd.modifier('reach').setTarget([a, c], [0.4, 1.7, 0.3, 200.3000001, 1.2, -5.6]);
        crowd.modifier('reach').followJoint(b, 'head', { offset: [0.2, 0, 0.2] });
        crowd.modifier('reach').setInfluence(a, 0.2, { fade: 3 });
        crowd.modifier('gaze').setTarget([a, b], [1, 2, 2], { space: 'model' });
        crowd.modifier('gaze').setActive(b, false);
        crowd.modifier('pin').setRotation(c, roll(0.7));
        crowd.setTint(a, [1, 0.5, 0.25]);
        crowd.setUserData(b, [1, 2, 3, 4]);
        crowd.setPartVisible(c, 'helmet', false);
        crowd.setMorph(a, 'gape', 0.8, 0.5);
        crowd.setMorph(b, 'blink', 1);
      },
    ],
  },
};

const STEP = 0.23;
const BEATS = 14;
const POSITIONS = [0, 0, 0, 3, 0, 1, 200, 0, -6];
const rounded = (data) =>
  JSON.parse(JSON.stringify(data, (_, v) => (typeof v === 'number' ? +v.toFixed(7) : v)));

/** An empty crowd for a scene. One that has a library of its own already holds it, as a game that loads would see to. */
export async function makeCrowd(P, engine, scene, change = (options) => options) {
  const crowd = await engine.createCrowd(change({ character: makeCharacter(P), ...scene.options(P) }));
  const ownClips = scene.hasOwnClips ? makeCharacter(P, 1.5).clips : undefined;
  if (ownClips) crowd.setClips([], ownClips);
  return { crowd, ownClips };
}

/** Plays up to the moment of the snapshot. Returns the ids. */
export function playPast(engine, { crowd, ownClips }, scene) {
  const ids = [...crowd.spawnMany(3, { position: POSITIONS, rotation: yaw(0.5), scale: [1, 1.2, 0.8] })];
  for (let beat = 0; beat <= scene.savedAt; beat++) {
    if (beat > 0) engine.update(STEP);
    scene.beats[beat]?.(crowd, ids, ownClips);
  }
  return ids;
}

/** Plays on from the snapshot, and gives all that can be seen of `watched`, which defaults to everyone. */
export async function playFuture(engine, crowd, scene, ids, watched = [...crowd.ids()]) {
  const future = [];
  const start = crowd.time;
  const takes = scene.options === SCENES['root motion that the game takes'].options;
  for (let beat = scene.savedAt + 1; beat < BEATS; beat++) {
    engine.update(STEP);
    const events = [...crowd.events];
    for (const id of watched) {
      const own = events.filter((event) => event.id === id);
      const seen = {
        events: own.map(({ type, name, payload, time, weight }) => [
          type,
          name,
          time - start,
          weight,
          payload,
        ]),
      };
      if (beat < scene.savedAt + 3 || beat === BEATS - 1) {
        seen.place = [
          ...crowd.position(id),
          ...crowd.rotation(id),
          crowd.scale(id),
          ...(takes ? crowd.takeRootMotion(id) : []),
        ];
        seen.clips = crowd
          .activeClips(id)
          .map(({ clip, time, speed, weight }) => [clip, time, speed, weight]);
        if (scene.isDrawn) {
          seen.joints = [
            ...(await crowd.readJoints(id, { joints: ['hand', 'head', 'foot'], space: 'model' })),
          ];
          seen.vertices = [...(await crowd.readVertices(id))];
        }
      }
      future.push(seen);
    }
    if (watched.length > 1) scene.beats[beat]?.(crowd, ids);
  }
  return rounded(future);
}
