// Finds WGSL's comments, so that the other files of this folder never take a comment for code.

/** `source` with spaces in place of its comments. Every other character keeps its index. */
export function blankComments(source: string): string {
  const opening = /\/\/[^\n-\r\x85\u2028\u2029]*|\/\*/g;
  // Block comments nest, and an unclosed block runs to the end of the text.
  const nesting = /\/\*|\*\/|$/g;
  let code = '';
  for (let match; (match = opening.exec(source));) {
    nesting.lastIndex = opening.lastIndex;
    for (let depth = Number(match[0] === '/*'); depth > 0;)
      depth += nesting.exec(source)?.[0] === '/*' ? 1 : -1;
    opening.lastIndex = nesting.lastIndex;
    code += source.slice(code.length, match.index) + ' '.repeat(opening.lastIndex - match.index);
  }
  return code + source.slice(code.length);
}

/** Like `source.replace` with a global pattern, but comments count as spaces. Undefined leaves a match as it is. */
export function replaceInCode(
  source: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => string | undefined,
): string {
  let result = '';
  let copied = 0;
  for (const match of blankComments(source).matchAll(pattern)) {
    const replacement = replace(match);
    if (replacement === undefined) continue;
    result += source.slice(copied, match.index) + replacement;
    copied = match.index + match[0].length;
  }
  return result + source.slice(copied);
}
