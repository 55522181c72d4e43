// Follows the relative links and images of a Markdown page, and of every page that it leads to.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const FENCED_CODE = /^```.*?^```/gms;
const INLINE_CODE = /`[^`\n]*`/g;
/** Inline links and images, link definitions, and HTML attributes. */
const LINK = /\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)|\b(?:href|src)="([^"]+)"/gm;
const HAS_SCHEME = /^[a-z]+:/i;

const prose = (path) => readFileSync(path, 'utf8').replace(FENCED_CODE, '');

/** The anchors that GitHub gives a page's headings, and those that the page declares. */
function anchorsOf(path) {
  const text = prose(path);
  const anchors = new Set(Array.from(text.matchAll(/<a id="([^"]+)"/g), ([, id]) => id));
  const uses = new Map();
  for (const [, heading] of text.matchAll(/^#+ (.+)/gm)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-');
    const earlier = uses.get(slug) ?? 0;
    uses.set(slug, earlier + 1);
    anchors.add(earlier === 0 ? slug : `${slug}-${earlier}`);
  }
  return anchors;
}

/** `reached` lists the files that links lead to, and `broken` the links that lead nowhere or out of `folder`. */
export function followLinks(folder, firstPage) {
  const reached = new Set([join(folder, firstPage)]);
  const anchors = new Map();
  const broken = [];
  const hasAnchor = (path, anchor) => {
    if (!anchors.has(path)) anchors.set(path, anchorsOf(path));
    return anchors.get(path).has(anchor);
  };
  for (const page of reached) {
    if (!page.endsWith('.md')) continue;
    for (const match of prose(page).replace(INLINE_CODE, '').matchAll(LINK)) {
      const link = match[1] ?? match[2] ?? match[3];
      if (HAS_SCHEME.test(link)) continue;
      const [file, anchor] = decodeURI(link).split('#');
      const target = file ? join(dirname(page), file) : page;
      const exists = target.startsWith(folder + sep) && existsSync(target);
      if (exists) reached.add(target);
      if (!exists || (anchor && !hasAnchor(target, anchor)))
        broken.push(`${relative(folder, page)}: ${link}`);
    }
  }
  return { reached: [...reached].map((path) => relative(folder, path)), broken };
}
