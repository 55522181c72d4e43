import { parseBoneMap } from 'phalanx-gpu';
import { element } from '../../shared/page.js';
import { capitalized, messageOf } from '../words.js';
import { loadAsset } from './asset.js';
import type { Note } from './cast.js';
import type { Project } from './project.js';

const MODEL = /\.(glb|gltf|fbx|vrm|vrma|bvh)$/i;
const SIDE_FILE = /\.(bin|png|jpe?g|webp|avif|ktx2|tga|bmp)$/i;
const SAVED = /\.json$/i;
/** A graph or a bone map is far smaller, and the editor would stall on more. */
const MAX_SAVED_BYTES = 1_000_000;

/** Sorts what was dropped into models, side files and saved JSON, and loads it with a progress bar. */
export class FileOpener {
  /** The errors of the last drop. */
  errors: Note[] = [];
  /** Kept, as are the last models, so that a .gltf and its .bin may come in two drops, in either order. */
  private readonly sideFiles = new Map<string, File>();
  private lastModels: File[] = [];
  private queue = Promise.resolve(false);
  private hasOpenedAny = false;
  private work = new AbortController();

  constructor(private readonly project: Project) {
    element('#cancel').addEventListener('click', () => this.work.abort());
  }

  /** Drops are handled one at a time. What fails is listed in `errors`. Resolves to whether the project changed. */
  open(files: readonly File[]): Promise<boolean> {
    return (this.queue = this.queue.then(() => this.openNow(files)));
  }

  private async openNow(files: readonly File[]): Promise<boolean> {
    const { signal } = (this.work = new AbortController());
    const named = (pattern: RegExp): File[] => files.filter(({ name }) => pattern.test(name));
    this.errors = [];
    this.hasOpenedAny = false;
    let models = named(MODEL);
    // If there is no model, an unknown file goes to the loader, whose error explains it.
    if (models.length === 0) models = files.filter(({ name }) => !SIDE_FILE.test(name) && !SAVED.test(name));
    const sideFiles = files.filter((file) => !models.includes(file));
    for (const file of sideFiles) this.sideFiles.set(file.name.toLowerCase(), file);
    if (named(SIDE_FILE).length === files.length) {
      models = this.lastModels;
      if (models.length === 0 && files.length > 0)
        this.fail(files[0], 'This goes with a model. Now open the .gltf, .glb or .fbx that uses it.');
    }
    if (models.length > 0) this.lastModels = models;

    for (const model of models) {
      await this.attempt(model, async () => {
        const onProgress = ({ fraction }: { fraction: number }): void =>
          showProgress(`Loading ${model.name}`, fraction);
        onProgress({ fraction: 0 });
        this.project.add(await loadAsset(model, this.sideFiles, { signal, onProgress }));
      });
    }
    for (const file of named(SAVED)) await this.attempt(file, () => this.openSaved(file));
    showProgress();
    return this.hasOpenedAny;
  }

  private async openSaved(file: File): Promise<void> {
    const text = file.size > MAX_SAVED_BYTES ? '' : await file.text();
    const { project } = this;
    if (/"profile"\s*:/.test(text)) project.applyBoneMap(parseBoneMap(text));
    else if (/"(root|type)"\s*:/.test(text) && project.subject) project.subject.graphText = text;
    else throw new Error('This is neither a graph nor a bone map.');
  }

  private async attempt(file: File, work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.hasOpenedAny = true;
    } catch (error) {
      if (!this.work.signal.aborted) this.fail(file, messageOf(error));
    }
  }

  private fail({ name }: File, text: string): void {
    const prefix = `loadCharacter: ${name}: `;
    this.errors.push({
      level: 'error',
      about: name,
      text: text.startsWith(prefix) ? capitalized(text.slice(prefix.length)) : text,
    });
  }
}

/** With no label it hides the bar. With no fraction the work has no known end, and cannot be cancelled. */
export function showProgress(label?: string, fraction?: number): void {
  element('#loading').hidden = label === undefined;
  element('#loading-label').textContent = label ?? '';
  element('#cancel').hidden = fraction === undefined;
  const bar = element<HTMLProgressElement>('#progress');
  if (fraction === undefined) bar.removeAttribute('value');
  else bar.value = fraction;
}
