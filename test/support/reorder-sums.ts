// Does to WGSL what a compiler with fast math may do: inlines small vector functions, then reassociates every sum so
// that all additions come before all subtractions. `(a - b) + (c - d)` becomes `a + c - b - d`.
//
// Code is held as a list of nodes. A node is a token, or a group: a bracket and the list inside it.

const TOKEN =
  /bitcast<\w+>|[A-Za-z_]\w*|0x[\da-f]+u?|\d+\.?\d*(?:e[+-]?\d+)?[uif]?|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S/gi;
const CLOSING = { '(': ')', '[': ']', '{': '}' };
/** Tokens that bind less tightly than + and -. */
const ENDS_SUM = /^(?:[,;:<>&|^]+|.*=|->|\+\+|--|return|if|else|while|let|var|const)$/;
const OPERATOR = /^[-+*/%!~]$/;

/** Reads from an iterator up to the bracket that closes the present group. */
function parse(tokens) {
  const nodes = [];
  for (const token of tokens) {
    if (Object.values(CLOSING).includes(token)) break;
    nodes.push(Object.hasOwn(CLOSING, token) ? { open: token, nodes: parse(tokens) } : token);
  }
  return nodes;
}

const print = (nodes) =>
  nodes.map((node) => (node.open ? node.open + print(node.nodes) + CLOSING[node.open] : node)).join(' ');

function split(nodes, separator) {
  const parts = [[]];
  for (const node of nodes) {
    if (node === separator) parts.push([]);
    else parts.at(-1).push(node);
  }
  return parts.filter((part) => part.length > 0);
}

/** Replaces names by the expressions that `values` maps them to. */
function substitute(nodes, values) {
  return nodes.map((node, at) => {
    if (node.open) return { ...node, nodes: substitute(node.nodes, values) };
    return values.has(node) && nodes[at - 1] !== '.' ? { open: '(', nodes: values.get(node) } : node;
  });
}

/** The functions from vec3fs to a vec3f that hold only `let`s and a `return`, each as one expression. */
function inlinableFunctions(nodes) {
  const functions = new Map();
  nodes.forEach((node, at) => {
    const [name, signature, , result, body] = nodes.slice(at + 1, at + 6);
    if (node !== 'fn' || result !== 'vec3f') return;
    const parameters = split(signature.nodes, ',');
    const lets = split(body.nodes, ';');
    const [keyword, ...returned] = lets.pop();
    if (keyword !== 'return' || lets.some(([first]) => first !== 'let')) return;
    if (parameters.some(([, , type]) => type !== 'vec3f')) return;
    const values = new Map();
    for (const [, local, , ...value] of lets) values.set(local, substitute(value, values));
    functions.set(name, { parameters: parameters.map(([each]) => each), body: substitute(returned, values) });
  });
  return functions;
}

function inline(nodes, functions) {
  const isCall = (at) => functions.has(nodes[at]) && nodes[at - 1] !== 'fn' && nodes[at + 1]?.open === '(';
  return nodes.flatMap((node, at) => {
    if (isCall(at)) return [];
    if (!node.open) return [node];
    if (!isCall(at - 1)) return [{ ...node, nodes: inline(node.nodes, functions) }];
    const { parameters, body } = functions.get(nodes[at - 1]);
    const values = new Map(split(node.nodes, ',').map((value, index) => [parameters[index], value]));
    return [{ open: '(', nodes: inline(substitute(body, values), functions) }];
  });
}

const endsSum = (node) => (node.open ? node.open === '{' : ENDS_SUM.test(node));

/** The terms of a sum, with those of the sums in parentheses among them. */
function termsOf(sum, isAdded = true) {
  const terms = [{ isAdded, nodes: [] }];
  sum.forEach((node, at) => {
    const followsOperand = at > 0 && (sum[at - 1].open || !OPERATOR.test(sum[at - 1]));
    if (followsOperand && (node === '+' || node === '-'))
      terms.push({ isAdded: isAdded === (node === '+'), nodes: [] });
    else terms.at(-1).nodes.push(node);
  });
  return terms.flatMap((term) => {
    const [first] = term.nodes;
    const isSum = term.nodes.length === 1 && first.open === '(' && !first.nodes.some(endsSum);
    return isSum ? termsOf(first.nodes, term.isAdded) : [term];
  });
}

const reorderWithin = (node) => (node.open ? { ...node, nodes: reorder(node.nodes) } : node);

function reorderSum(sum) {
  const terms = termsOf(sum).sort((a, b) => b.isAdded - a.isAdded);
  if (terms.length === 1) return sum.map(reorderWithin);
  const nodes = terms.flatMap((term) => [term.isAdded ? '+' : '-', ...term.nodes.map(reorderWithin)]);
  return [{ open: '(', nodes: nodes.slice(1) }];
}

function reorder(nodes) {
  const out = [];
  const sum = [];
  for (const node of nodes) {
    if (endsSum(node)) out.push(...reorderSum(sum.splice(0)), reorderWithin(node));
    else sum.push(node);
  }
  return [...out, ...reorderSum(sum)];
}

export function reorderSums(code) {
  const tokens = code.replace(/\/\/.*/g, '').match(TOKEN);
  const nodes = parse(tokens.values());
  return print(reorder(inline(nodes, inlinableFunctions(nodes))));
}
