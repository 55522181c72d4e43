// Elements are only ever made here. A string child becomes a text node, so a file's names never become markup.

type Child = Node | string | false | undefined;
/** `onclick` and the like take a listener. True sets an empty attribute; false and undefined set none. */
type Attributes = Record<string, string | number | boolean | undefined | (() => void)>;

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function fill<T extends Element>(node: T, attributes: Attributes, children: Child[]): T {
  setAttributes(node, attributes);
  for (const child of children) if (child) node.append(child);
  return node;
}

export function setAttributes(node: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name.slice('on'.length), value);
    else if (value === false || value === undefined) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? '' : String(value));
  }
}

/** For text that is set every frame, and seldom changes. */
export function setText(node: Element, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Scrolls a positioned list to one of its rows. Not `scrollIntoView`, which on a phone would move the whole page. */
export function reveal(list: HTMLElement, selector: string): void {
  const row = list.querySelector<HTMLElement>(selector);
  if (!row) return;
  const minScroll = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, minScroll), row.offsetTop);
}

/** Replaces an element's children. The keyboard's focus passes to the new element with the same `data-key`. */
export function redraw(parent: HTMLElement, children: Child[]): void {
  const key = parent.querySelector<HTMLElement>(':focus')?.dataset.key;
  const { scrollTop } = parent;
  parent.replaceChildren();
  fill(parent, {}, children);
  parent.scrollTop = scrollTop;
  if (key === undefined) return;
  parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
