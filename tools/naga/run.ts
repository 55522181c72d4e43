// `npm run test:naga`: records the GPU tests' dispatches in Chrome, then replays them through naga's GLSL writer.
// That writer lowers control flow as naga's HLSL and Metal writers do, which Firefox uses on Windows and macOS.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { RECORDINGS_FOLDER } from './recording.js';

function run(command: string, env: Record<string, string>): void {
  const { status } = spawnSync(command, { shell: true, stdio: 'inherit', env: { ...process.env, ...env } });
  if (status !== 0) process.exit(status ?? 1);
}

rmSync(RECORDINGS_FOLDER, { recursive: true, force: true });
// Software adapters and generated characters only, so that the result is the same on every machine.
run('vitest run --mode record', { PHALANX_ADAPTER: 'software', PHALANX_CORPUS: '.cache/no-corpus' });
run(
  'deno run --unstable-webgpu --sloppy-imports --allow-read --allow-env --allow-sys --node-modules-dir=manual --no-lock tools/naga/replay.ts',
  {
    DENO_WEBGPU_BACKEND: 'gl',
    DENO_NO_UPDATE_CHECK: '1',
    EGL_PLATFORM: 'surfaceless',
    LIBGL_ALWAYS_SOFTWARE: '1',
  },
);
