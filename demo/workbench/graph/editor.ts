import { element } from '../../shared/page.js';
import { html, redraw, setAttributes } from '../dom.js';
import { formatJson } from './format-json.js';
import { JSON_TOKEN, locateProblem, type Problem } from './locate-problem.js';

/** Milliseconds without a key before the graph is tried. */
const PAUSE = 350;

/** A plain text area, with transparent text, over a coloured copy in which a problem is marked. */
export class GraphEditor {
  private readonly area = element<HTMLTextAreaElement>('#editor-text');
  private problem: Problem | undefined;
  private timer = 0;

  /**
   * @param onInput Gets the text at each change, or undefined for "Start over".
   * @param onSettled Called when the user stops typing.
   */
  constructor(onInput: (text?: string) => void, onSettled: () => void) {
    const { area } = this;
    area.addEventListener('input', () => {
      this.mark(undefined, 'Editing…');
      onInput(area.value);
      clearTimeout(this.timer);
      this.timer = window.setTimeout(onSettled, PAUSE);
    });
    element('#editor-go').addEventListener('click', () => {
      area.focus({ preventScroll: true });
      area.setSelectionRange(this.problem?.start ?? 0, this.problem?.end ?? 0);
      element('#editor-problem').scrollIntoView({ block: 'center', inline: 'start' });
    });
    element('#editor-format').addEventListener('click', () => {
      try {
        this.text = `${formatJson(JSON.parse(area.value))}\n`;
        onInput(area.value);
      } catch {
        // Text that is not JSON is left as it is, and its problem marked below.
      }
      onSettled();
    });
    element('#editor-reset').addEventListener('click', () => {
      onInput(undefined);
      onSettled();
    });
  }

  set text(text: string) {
    if (text === this.area.value) return;
    this.area.value = text;
    this.mark(undefined, '');
  }

  accept(status: string): void {
    this.mark(undefined, status);
  }

  /** @param message The engine's message, which starts with a path into the graph. */
  refuse(message: string): void {
    const problem = locateProblem(this.area.value, message);
    this.mark(problem, `Line ${this.lineOf(problem)}: ${problem.text}`);
  }

  private lineOf({ start }: Problem): number {
    return this.area.value.slice(0, start).split('\n').length;
  }

  private mark(problem: Problem | undefined, status: string): void {
    this.problem = problem;
    const text = this.area.value;
    const { start, end } = problem ?? { start: 0, end: 0 };
    const marked = problem && html('mark', {}, text.slice(start, end));
    // A last empty line would take no room without the space.
    redraw(element('#editor-paint'), [
      ...colored(text.slice(0, start)),
      marked,
      ...colored(text.slice(end)),
      ' ',
    ]);
    const bubble = element('#editor-problem');
    bubble.hidden = element('#editor-go').hidden = !problem;
    bubble.textContent = problem?.text ?? '';
    if (problem) bubble.style.setProperty('--line-number', String(this.lineOf(problem)));
    setAttributes(this.area, { 'aria-invalid': problem && 'true' });
    setAttributes(element('#graph-tab'), { 'data-alert': !!problem });
    Object.assign(element('#editor-status'), { textContent: status, className: problem ? 'error' : 'quiet' });
  }
}

function colored(text: string): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let at = 0;
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (token.length === 1 && !/\d/.test(token)) continue;
    const end = index + token.length;
    const kind = token[0] !== '"' ? 'number' : text[end] === ':' ? 'key' : 'string';
    parts.push(text.slice(at, index), html('span', { class: kind }, token));
    at = end;
  }
  return [...parts, text.slice(at)];
}
