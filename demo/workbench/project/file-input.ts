// The ways to open files: the button, and a drop of files or folders anywhere on the page.
import { element } from '../../shared/page.js';

export function listenForFiles(open: (files: File[]) => void, fail: (error: unknown) => void): void {
  const picker = element<HTMLInputElement>('#picker');
  element('#open').addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    open([...(picker.files ?? [])]);
    // So that choosing the same file again is a change.
    picker.value = '';
  });

  const hint = element('#drop-hint');
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hint.hidden = false;
  });
  // The hint covers the page, so to leave it is to leave the window.
  hint.addEventListener('dragleave', () => (hint.hidden = true));
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hint.hidden = true;
    const found = [...event.dataTransfer!.items].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
    });
    Promise.all(found).then((files) => open(files.flat()), fail);
  });
}

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile)
    return [await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}
