// A folder and a loopback server that last for one test.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Writes `files`, by relative path, and returns a function that makes paths in the folder. */
export function temporaryFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'phalanx-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return (path = '') => join(folder, path);
}

/** A route is bytes, or a function of the response. `requests` lists the paths asked for. */
export async function serve(routes) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const route = routes[request.url];
    if (typeof route === 'function') route(response, request);
    else if (route) response.end(route);
    else response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, url: (path) => `http://127.0.0.1:${server.address().port}${path}` };
}

export const redirectTo = (location) => (response) => response.writeHead(302, { location }).end();
