import { Canvas, useFrame } from '@react-three/fiber';
import { createEngine } from 'phalanx-gpu';
import { createCrowdObject, rendererDevice } from 'phalanx-gpu/three';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { WebGPURenderer } from 'three/webgpu';
import { Gathering } from '../shared/gathering.js';
import { loadMannequin } from '../shared/mannequin.js';
import { element, showNotice } from '../shared/page.js';
import { chooseQuality } from '../shared/quality.js';

// Phalanx is made once, outside React. The renderer is handed its device below.
const engine = await createEngine();
const { startCount, triangleBudget } = chooseQuality(engine.device);
const crowd = await engine.createCrowd({ character: await loadMannequin(), triangleBudget });
const crowdObject = await createCrowdObject(crowd);

async function createRenderer({ canvas }: { canvas: unknown }): Promise<WebGPURenderer> {
  const renderer = new WebGPURenderer({
    canvas: canvas as HTMLCanvasElement,
    device: engine.device,
    antialias: true,
  });
  await rendererDevice(renderer);
  return renderer;
}

function Crowd({ count }: { count: number }): ReactNode {
  const gathering = useMemo(() => new Gathering(crowd), []);
  useEffect(() => {
    gathering.resize(count);
    return () => gathering.resize(0);
  }, [gathering, count]);
  useFrame((_, dt) => {
    gathering.update(dt);
    engine.update(dt);
  });
  return <primitive object={crowdObject} />;
}

function App(): ReactNode {
  const [count, setCount] = useState(Math.ceil(startCount / 4));
  return (
    <>
      <Canvas
        gl={createRenderer}
        camera={{ position: [4, 4, 11], fov: 45 }}
        shadows="percentage"
        onCreated={() => showNotice()}
      >
        <color attach="background" args={['#252b45']} />
        <fog attach="fog" args={['#252b45', 12, 50]} />
        <hemisphereLight args={['#aac4ff', '#334', 1.2]} />
        <spotLight
          position={[-6, 14, 8]}
          angle={0.7}
          penumbra={0.6}
          intensity={900}
          shadow-normalBias={0.05}
          shadow-mapSize={[1024, 1024]}
          castShadow
        />
        <mesh rotation-x={-Math.PI / 2} receiveShadow>
          <circleGeometry args={[200]} />
          <meshLambertMaterial color="#565f85" />
        </mesh>
        <Crowd count={count} />
      </Canvas>
      <button
        style={{ position: 'absolute', left: 12, bottom: 12 }}
        onClick={() => setCount(count < startCount * 16 ? count * 2 : 1)}
      >
        {count} characters: double them
      </button>
    </>
  );
}

createRoot(element('#view')).render(<App />);
