// Lays out valid JSON by its tokens, since parsing and printing would round large numbers and reorder fields.

const MAX_INDENT = 40;
const TOKEN = /(\s*)("[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:]+|$)/g;

/** Each token, with the blanks before it. The last is empty. */
function tokensOf(source) {
  const tokens = Array.from(source.matchAll(TOKEN), ([, gap, text]) => ({ gap, text }));
  return tokens.slice(0, tokens.findIndex(token => token.text === '') + 1);
}

const opens = token => token?.text === '{' || token?.text === '[';
const closes = token => token.text === '}' || token.text === ']';

export function indent(source) {
  let depth = 0;
  return tokensOf(source).map((token, i, tokens) => {
    const before = tokens[i - 1];
    depth += opens(before) - closes(token);
    if (before?.text === ',' || opens(before) !== closes(token)) {
      return `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}${token.text}`;
    }
    return before?.text === ':' ? ` ${token.text}` : token.text;
  }).join('');
}

/** The edited tokens with the blanks of the original. A token that is new gets those usual in its kind of place. */
export function unindent(edited, original) {
  const [now, old] = [tokensOf(edited), tokensOf(original)];
  const added = now.length - old.length;
  const shared = Math.min(now.length, old.length);
  let head = 0;
  let tail = 0;
  while (head < shared && placeOf(now, head) === placeOf(old, head)) head++;
  while (head + tail < shared && placeOf(now, now.length - 1 - tail) === placeOf(old, old.length - 1 - tail)) tail++;

  const usual = new Map(old.map((token, i) => [placeOf(old, i), token.gap]));
  const gapAt = i => {
    if (i < head) return old[i].gap;
    if (i >= now.length - tail) return old[i - added].gap;
    const place = placeOf(now, i);
    return usual.get(place) ?? (place === 'after ,' ? usual.get('after :') : '') ?? '';
  };
  return now.map((token, i) => gapAt(i) + token.text).join('');
}

/** The kind of place that the blanks before a token are in. */
function placeOf(tokens, i) {
  const [before, token] = [tokens[i - 1], tokens[i]];
  if (!before) return 'start';
  if (opens(before) && closes(token)) return 'empty';
  return /^[{[,:]$/.test(before.text) ? `after ${before.text}` : `before ${token.text}`;
}
