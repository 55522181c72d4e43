import { PhalanxError } from '../../common/errors.js';

/** Node's own modules, obtained without an import, so that bundlers ignore them. Undefined in pages and workers. */
export function nodeModules(): NodeModules | undefined {
  const builtIn = globalThis.process?.getBuiltinModule;
  if (!builtIn || globalThis.location) return undefined;
  return { fs: builtIn('node:fs/promises'), path: builtIn('node:path'), url: builtIn('node:url') };
}

export interface NodeModules {
  readonly fs: typeof import('node:fs/promises');
  readonly path: typeof import('node:path');
  readonly url: typeof import('node:url');
}

/** An absolute URL for what the caller wrote: relative to the page or worker, or in Node a path. */
export function locate(location: string | URL, operation = 'loadCharacter'): URL {
  const node = nodeModules();
  const text = String(location);
  // Two letters at least, so that a Windows drive is not taken for a scheme.
  if (node && !/^([a-z][a-z\d+.-]+:\/\/|data:|blob:|file:)/i.test(text)) return node.url.pathToFileURL(text);
  try {
    const url = new URL(text, globalThis.document?.baseURI ?? globalThis.location?.href);
    if (url.protocol !== 'data:') url.hash = '';
    return url;
  } catch (cause) {
    throw new PhalanxError('invalid-argument', `${operation}: "${text}" is not a URL. Give a whole one.`, {
      cause,
    });
  }
}

/** Undoes percent-encoding, unless the text has a bare "%", as names from careless exporters do. */
export function percentDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function lastSegment(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** Empty for a data or blob URL. */
export function fileName(url: URL): string {
  return /^(data|blob):$/.test(url.protocol) ? '' : percentDecode(lastSegment(url.pathname));
}
