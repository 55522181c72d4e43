// Outside browsers nothing else stops a model from naming /etc/passwd or a private server as its buffer.
import { quote, type LoadJob } from '../load-job.js';
import { locate, type NodeModules } from './locate.js';

/** Makes a check that refuses every URL outside the model's folder and the folders that the caller allows. */
export function createSandbox(
  job: LoadJob,
  node: NodeModules,
  model: URL | undefined,
  allow: readonly (string | URL)[],
): (url: URL, uri: string) => Promise<void> {
  const folders = allow.map((location) => {
    const folder = locate(location);
    if (!folder.pathname.endsWith('/')) folder.pathname += '/';
    return folder;
  });
  if (model) folders.push(new URL('.', model));

  const isInside = (folder: string, file: string): boolean => {
    const path = node.path.relative(folder, file);
    return path.split(node.path.sep)[0] !== '..' && !node.path.isAbsolute(path);
  };

  const allowsFile = async (url: URL): Promise<boolean> => {
    const file = node.url.fileURLToPath(url);
    const paths = folders
      .filter(({ protocol }) => protocol === 'file:')
      .map((folder) => node.url.fileURLToPath(folder));
    const realPaths = await Promise.all(paths.map((path) => node.fs.realpath(path).catch(() => path)));
    // Compare the paths as text first, so that a refusal does not reveal whether a file outside exists.
    if (![...paths, ...realPaths].some((folder) => isInside(folder, file))) return false;
    const realFile = await node.fs.realpath(file).catch(() => undefined);
    return realFile === undefined || realPaths.some((folder) => isInside(folder, realFile));
  };

  const allowsRequest = (url: URL): boolean =>
    /^https?:$/.test(url.protocol) &&
    folders.some(
      (folder) =>
        folder.origin === url.origin &&
        url.pathname.startsWith(folder.pathname) &&
        // A server that decodes these could be walked out of the folder.
        !/%2f|%5c|(^|\/)(\.|%2e){2};/i.test(url.pathname.slice(folder.pathname.length)),
    );

  return async (url, uri) => {
    if (url.protocol === 'file:' ? await allowsFile(url).catch(() => false) : allowsRequest(url)) return;
    throw job.error(
      'load-failed',
      `${quote(uri)} leads outside the model's folder, and was not read. If you trust the model, list that place in the allow option.`,
    );
  };
}
