import { bytesIn, getElements } from './api.js';
import { showBytes } from './bytes.js';
import { element } from './dom.js';
import { formatBytes, formatWhole } from './format.js';

function stringIn(json, name) {
  const text = element('span', 'key', showBytes(bytesIn(json, name)));
  const wholeBytes = json[`${name}_size`];
  return wholeBytes ? [text, element('span', 'note', `… ${formatBytes(wholeBytes)} in all`)] : [text];
}

const fieldsIn = ({ fields, field_count: count }) => [
  ...fields.map(pair => element('div', '', element('span', 'field', ...stringIn(pair, 'field')), ' ', ...stringIn(pair, 'value'))),
  ...(count ? [element('div', 'note', `… ${formatWhole(count, 'field')} in all`)] : []),
];

const string = name => json => stringIn(json, name);
const plain = name => json => [element('span', 'number', String(json[name]))];

/** For each type, its headings and what makes their cells. */
const COLUMNS = {
  hash: { Field: string('field'), Value: string('value') },
  set: { Member: string('member') },
  zset: { Score: plain('score'), Member: string('member') },
  list: { Index: plain('index'), Value: string('value') },
  stream: { ID: plain('id'), Fields: fieldsIn },
};

/** A collection's elements, a page at a time. */
export class CollectionTable {
  #ui;
  #entry;
  #trail = [{ cursor: '', offset: 0 }]; // Where each page up to the one shown starts.
  #next;
  #latestRead = 0;

  constructor(ui, onError) {
    this.#ui = ui;
    const turnTo = trail => this.#read(this.#entry, trail).then(() => ui.elementsScroll.scrollTo(0, 0), onError);
    ui.previous.addEventListener('click', () => this.#trail.length > 1 && turnTo(this.#trail.slice(0, -1)));
    ui.next.addEventListener('click', () => this.#next && turnTo([...this.#trail, this.#next]));
  }

  /** Stays on the same page while there is one. */
  load(entry) {
    return this.#read(entry, entry.type === this.#entry?.type ? this.#trail : this.#trail.slice(0, 1));
  }

  async #read(entry, trail) {
    const read = ++this.#latestRead;
    const { cursor, offset } = trail.at(-1);
    const page = await getElements(entry.key, cursor);
    if (read !== this.#latestRead) return;
    if (page.elements.length === 0 && trail.length > 1) {
      await this.#read(entry, trail.slice(0, -1));
      return;
    }
    const end = offset + page.elements.length;
    this.#entry = entry;
    this.#trail = trail;
    this.#next = page.cursor && { cursor: page.cursor, offset: end };

    const ui = this.#ui;
    const columns = COLUMNS[page.type];
    ui.elements.replaceChildren(
      element('thead', '', element('tr', '', ...Object.keys(columns).map(heading => element('th', '', heading)))),
      element('tbody', '', ...page.elements.map(json =>
        element('tr', '', ...Object.values(columns).map(cell => element('td', '', ...cell(json)))))));
    const [first, last, all] = [offset + 1, end, Math.max(end, page.length)].map(number => number.toLocaleString('en'));
    ui.range.textContent = end === 0 ? 'Empty' : `${first}–${last} of ${all}`;
    ui.previous.setAttribute('aria-disabled', trail.length === 1); // A disabled button would drop the focus.
    ui.next.setAttribute('aria-disabled', !this.#next);
  }
}
