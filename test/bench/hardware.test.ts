import { expect, test } from 'vitest';
import { candidateEnvironments, chooseEnvironment } from '../../bench/hardware/drivers.js';
import { runJob } from '../../bench/node/job.js';
import { reasonToSkip } from '../../bench/suite.js';

/** Runs a worker that sends its job back as a result, and then does `ending`. */
async function runWorker(ending, timeLimitSeconds?) {
  const script = `require('fs').writeSync(3, process.argv[1] + '\\n'); console.error('last words'); ${ending}`;
  const results = [];
  const end = await runJob(
    { kind: 'adapter' },
    { command: [process.execPath, '-e', script], timeLimitSeconds, onResult: (each) => results.push(each) },
  );
  return { results, ...end };
}

test('a job that crashes keeps its results so far, and its log', async () => {
  const { results, failure, log } = await runWorker(`process.kill(process.pid, 'SIGKILL')`);
  expect(results).toEqual([{ kind: 'adapter' }]);
  expect(failure).toMatch(/It ended with/);
  expect(log).toContain('last words');
});

test('a job that reaches its end has passed, even if its exit hangs', async () => {
  const { failure } = await runWorker(`require('fs').writeSync(3, 'end\\n'); setInterval(() => {}, 1000)`);
  expect(failure).toBeUndefined();
});

test('a job that hangs is stopped', async () => {
  expect(await runWorker('setInterval(() => {}, 1000)', 0.2)).toMatchObject({ timedOut: true });
});

test('a hardware adapter is preferred to a software one that was found first', async () => {
  const choose = async (...kinds) => {
    const candidates = kinds.map((kind, index) => ({ kind, index }));
    const attempt = async (env) => ({ env, adapter: env.kind, software: env.kind === 'software', log: '' });
    return (await chooseEnvironment(candidates, attempt))?.env.index;
  };
  expect(await choose(undefined, 'software', 'gpu', 'gpu')).toBe(2);
  expect(await choose(undefined, 'software', 'software')).toBe(1);
  expect(await choose(undefined)).toBeUndefined();
});

test("the user's choice of driver and library path is kept", () => {
  for (const env of candidateEnvironments('/archive', {
    VK_DRIVER_FILES: 'mine.json',
    LD_LIBRARY_PATH: '/mine',
  })) {
    expect(env).not.toHaveProperty('VK_DRIVER_FILES');
    expect(env.LD_LIBRARY_PATH).toContain('/mine');
  }
});

test('a scenario is skipped, with the reason, for want of a browser or a corpus file', () => {
  const corpusFile = (path) => (path === 'here.glb' ? path : undefined);
  expect(reasonToSkip({ needs: { browser: true } }, corpusFile)).toMatch(/browser/);
  expect(reasonToSkip({ needs: { corpus: ['here.glb', 'gone.glb'] } }, corpusFile)).toMatch(/gone\.glb/);
  expect(reasonToSkip({ needs: { corpus: ['here.glb'] } }, corpusFile)).toBeUndefined();
});
