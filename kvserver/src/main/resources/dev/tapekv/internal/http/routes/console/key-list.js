import { countKeys, listKeys } from './api.js';
import { fromText, percentEncode, showKey } from './bytes.js';
import { byId, element } from './dom.js';
import { formatBytes } from './format.js';

const TYPING_PAUSE_MILLIS = 200;
const MAX_SHOWN_CHARACTERS = 200;

// Ids compare, start with and contain each other just as the keys' bytes do.
const idOf = percentEncode;

/** The searchable list: the start of the matching keys, in the server's order. */
export class KeyList {
  #rows = new Map();
  #filter;
  #cursor;
  #count;
  #damaged;
  #currentId;
  #searching = new AbortController();
  #onChoose;

  constructor({ onChoose, onNew }) {
    this.#onChoose = onChoose;
    let typing;
    byId('search').addEventListener('input', () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.search(), TYPING_PAUSE_MILLIS);
    });
    byId('search').addEventListener('submit', event => {
      event.preventDefault();
      this.search();
    });
    byId('more').addEventListener('click', () => this.#loadPage());
    byId('new').addEventListener('click', onNew);
  }

  search() {
    this.#searching.abort();
    this.#searching = new AbortController();
    this.#filter = { [byId('search-kind').value]: byId('search-text').value };
    this.#cursor = '';
    this.#damaged = 0;
    this.#loadPage();
  }

  update(entry) {
    const id = idOf(entry.key);
    if (this.#rows.has(id)) {
      this.#put(entry);
    } else if (this.#matches(id)) {
      const followsAll = [...this.#rows.keys()].every(shown => shown < id);
      if (!(followsAll && this.#cursor)) this.#put(entry); // Else a later page brings it.
      this.#recount();
    }
  }

  remove(key) {
    this.#rows.get(idOf(key))?.remove();
    this.#rows.delete(idOf(key));
    this.#recount();
  }

  markCurrent(key) {
    this.#currentId = key && idOf(key);
    this.#rows.forEach((row, id) => row.firstChild.setAttribute('aria-current', id === this.#currentId));
  }

  async #loadPage() {
    byId('more').hidden = true;
    byId('keys-note').textContent = 'Searching…';
    await this.#ask(async signal => {
      const page = await listKeys(this.#filter, this.#cursor, signal);
      if (!this.#cursor) {
        this.#rows.clear();
        byId('keys').replaceChildren();
        this.#count = page.count;
      }
      page.entries.forEach(entry => this.#put(entry));
      this.#cursor = page.cursor;
      this.#damaged += page.damaged;
    });
    byId('more').hidden = !this.#cursor;
  }

  #recount() {
    this.#ask(async signal => {
      if (this.#cursor) this.#count = await countKeys(this.#filter, signal);
    });
  }

  /** Runs a request of the present search, and then shows the count or the error. */
  async #ask(request) {
    const { signal } = this.#searching;
    try {
      await request(signal);
      const count = this.#cursor ? this.#count : this.#rows.size + this.#damaged;
      byId('keys-note').textContent =
        (this.#cursor ? `${this.#rows.size.toLocaleString('en')} of ` : '') +
        `${count.toLocaleString('en')} ${count === 1 ? 'key' : 'keys'}` +
        (this.#damaged ? `, ${this.#damaged} damaged and not shown` : '');
    } catch (error) {
      if (!signal.aborted) byId('keys-note').textContent = error.message;
    }
  }

  #matches(id) {
    const { prefix = '', contains = '' } = this.#filter;
    return id.startsWith(idOf(fromText(prefix))) && id.includes(idOf(fromText(contains)));
  }

  /** Puts a row in its place, looking from the end, where those of a page belong. */
  #put({ key, size, expiresAt }) {
    const id = idOf(key);
    const label = showKey(key).slice(0, MAX_SHOWN_CHARACTERS);
    const note = (expiresAt ? 'expires · ' : '') + formatBytes(size);
    const button = element('button', '', element('span', 'key', label), element('span', 'note', note));
    button.title = label;
    button.setAttribute('aria-current', id === this.#currentId);
    button.addEventListener('click', () => this.#onChoose(key));
    const row = Object.assign(element('li', '', button), { keyId: id });
    this.#rows.get(id)?.remove();
    this.#rows.set(id, row);
    let before = byId('keys').lastChild;
    while (before?.keyId > id) before = before.previousSibling;
    byId('keys').insertBefore(row, before ? before.nextSibling : byId('keys').firstChild);
  }
}
