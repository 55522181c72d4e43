import { invalidArgument } from '../../common/check.js';
import { quote, type LoadJob } from '../load-job.js';
import type { LoadOptions } from '../load-options.js';
import { attempt } from './attempt.js';
import { isFileData, readFileData } from './file-data.js';
import { lastSegment, nodeModules, percentDecode } from './locate.js';
import { readDataUrl } from './read-local.js';
import { readUrl } from './read-url.js';
import { createSandbox } from './sandbox.js';

/** Where a model came from. */
export interface Origin {
  /** Relative URIs start here. */
  readonly url?: URL;
  /** Files that came with it. */
  readonly files?: readonly File[];
  /** The fraction of the 'fetching' progress that the model's own file accounts for, 0 to 1. */
  readonly fetched: number;
}

/** Gets a buffer or an image by its URI. `byteLength` is for the progress report, where the model states it. */
export type ReadSideFile = (uri: string, byteLength?: number) => Promise<Uint8Array>;

const MAX_AT_ONCE = 8;

/** Gets the buffers and images that a model names, each once. */
export class SideFiles {
  private readonly requests = new Map<string, Promise<Uint8Array>>();
  /** Limits concurrency: each read waits for the previous read in its lane. */
  private readonly lanes: Promise<unknown>[] = [];
  private readonly sandbox: ReturnType<typeof createSandbox> | undefined;
  private expectedBytes = 0;
  private receivedBytes = 0;

  constructor(
    private readonly job: LoadJob,
    private readonly origin: Origin,
    private readonly options: LoadOptions,
  ) {
    const node = nodeModules();
    this.sandbox = node && createSandbox(job, node, origin.url, options.allow ?? []);
  }

  async read(uri: string, byteLength = 0): Promise<Uint8Array> {
    if (/^data:/i.test(uri)) return readDataUrl(this.job, uri, 'a data URI');
    let request = this.requests.get(uri);
    if (!request) {
      this.job.spend('side files', 1);
      this.expectedBytes += byteLength;
      const lane = this.requests.size % MAX_AT_ONCE;
      request = Promise.resolve(this.lanes[lane]).then(() => this.find(uri, byteLength > 0));
      this.lanes[lane] = request.catch(() => {});
      this.requests.set(uri, request);
    }
    return request;
  }

  private async find(uri: string, isCounted: boolean): Promise<Uint8Array> {
    const { job, origin, options, sandbox } = this;
    await job.pause();
    const label = quote(uri);
    const path = percentDecode(uri);
    const explain = (reason: string): string => `the resolve option failed for ${label} (${reason}).`;
    const data =
      (await attempt(job, async () => options.resolve?.(path), explain)) ?? this.findAmongFiles(path);
    if (data !== undefined) {
      if (!isFileData(data))
        throw invalidArgument('loadCharacter', `what resolve returns for ${label}`, 'bytes or a Blob', data);
      return readFileData(job, data, label);
    }

    const url = this.urlOf(uri);
    if (!url) {
      throw job.error(
        'load-failed',
        `the side file ${label} is missing. Pass it along with the model, or give the resolve option.`,
      );
    }
    let counted = 0;
    const onBytes = (received: number): void => {
      this.receivedBytes += received - counted;
      counted = received;
      job.report(
        'fetching',
        origin.fetched + ((1 - origin.fetched) * this.receivedBytes) / this.expectedBytes,
      );
    };
    const { bytes, isHtml } = await readUrl(job, url, {
      label,
      fetch: options.fetch,
      guard: sandbox && ((target) => sandbox(target, uri)),
      onBytes: isCounted ? onBytes : undefined,
    });
    if (isHtml && /^\s*</.test(String.fromCharCode(...bytes.subarray(0, 64)))) {
      throw job.error(
        'load-failed',
        `the server sent an HTML page for ${label}. Check that the file is beside the model.`,
      );
    }
    return bytes;
  }

  private urlOf(uri: string): URL | undefined {
    const base = this.origin.url;
    // In a file path these characters are part of a name, which some exporters do not encode.
    const escaped =
      base?.protocol === 'file:' ? uri.replace(/[#?]|%(?![\da-f]{2})/gi, encodeURIComponent) : uri;
    try {
      return new URL(escaped, base);
    } catch {
      return undefined;
    }
  }

  /** A file picker drops folders, so the name must match and the folders only break ties. */
  private findAmongFiles(path: string): File | undefined {
    const simplify = (text: string): string => text.normalize().toLowerCase().replaceAll('\\', '/');
    const wanted = simplify(path).split('/').reverse();
    const likeness = (file: File): number => {
      const segments = simplify(file.webkitRelativePath || file.name)
        .split('/')
        .reverse();
      const unlike = wanted.findIndex((segment, depth) => segment !== segments[depth]);
      return (unlike < 0 ? wanted.length : unlike) + (lastSegment(file.name) === lastSegment(path) ? 0.5 : 0);
    };
    return this.origin.files
      ?.filter((file) => lastSegment(simplify(file.name)) === wanted[0])
      .sort((a, b) => likeness(b) - likeness(a))[0];
  }
}
