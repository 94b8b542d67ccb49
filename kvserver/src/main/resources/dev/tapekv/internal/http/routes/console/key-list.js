import { describeKey, listKeys } from './api.js';
import { fromText, sameBytes } from './bytes.js';
import { byId, onClick, setText } from './dom.js';
import { formatWhole } from './format.js';
import { KeyRows } from './key-rows.js';
import { keepFresh } from './live.js';

const TYPING_PAUSE_MILLIS = 200;
const PAGE_KEYS = 200;
const MAX_KEYS = 10_000;

/** The first of the keys that match the search, in the server's order, and kept up to date. */
export class KeyList {
  rows;
  #search;
  #shown; // The search that the rows belong to, and how many they are.
  #wantedKeys;
  #following = new AbortController();

  constructor({ onChoose, onSearch }) {
    this.rows = new KeyRows(byId('keys'), byId('search-text'), onChoose);
    let typing;
    const submit = () => {
      clearTimeout(typing);
      onSearch({ match: byId('search-kind').value, text: byId('search-text').value });
    };
    byId('search').addEventListener('input', () => {
      clearTimeout(typing);
      typing = setTimeout(submit, TYPING_PAUSE_MILLIS);
    });
    byId('search').addEventListener('submit', event => {
      event.preventDefault();
      submit();
    });
    onClick(byId('more'), () => {
      this.#wantedKeys = Math.min(MAX_KEYS, this.#shown.keys + PAGE_KEYS);
      this.refresh();
    });
  }

  search({ match, text }) {
    if (match === this.#search?.match && text === this.#search.text) return;
    byId('search-kind').value = match;
    if (byId('search-text').value !== text) byId('search-text').value = text;
    this.#search = { match, text };
    this.#wantedKeys = PAGE_KEYS;
    byId('keys').classList.add('stale');
    byId('more').hidden = true;
    setText(byId('keys-note'), 'Searching…');
    this.refresh();
  }

  refresh() {
    this.#following.abort();
    const { signal } = (this.#following = new AbortController());
    const search = this.#search;
    keepFresh(search.match === 'prefix' ? search.text : '', async () => {
      const found = await find(search, this.#wantedKeys, signal).catch(error => ({ error }));
      if (signal.aborted) return false;
      if (found.error) this.#showError(found.error);
      else this.#show(found);
      return !found.error;
    }, signal);
  }

  #show({ entries, count, hasMore, damaged }) {
    this.rows.show(entries);
    if (this.#shown?.search !== this.#search) byId('keys').scrollTop = 0;
    byId('keys').classList.remove('stale');

    const offersMore = hasMore && entries.length < MAX_KEYS;
    if (!offersMore && document.activeElement === byId('more')) this.rows.focusRow(this.#shown.keys);
    byId('more').hidden = !offersMore;
    this.#shown = { search: this.#search, keys: entries.length };

    setText(byId('keys-note'), hasMore
      ? `${entries.length.toLocaleString('en')} of ${formatWhole(count, 'key')}`
      : formatWhole(entries.length, damaged ? 'readable key' : 'key'));
    setText(byId('keys-warning'), damaged
      ? `${formatWhole(damaged, 'damaged record is', 'damaged records are')} not shown. “tapekv verify” says more.`
      : '');
  }

  /** Rows of another search would pass for this one's answer. */
  #showError(error) {
    if (this.#shown?.search !== this.#search) this.rows.show([]);
    byId('keys').classList.add('stale');
    setText(byId('keys-note'), '');
    setText(byId('keys-warning'), `${error.message} Trying again…`);
  }
}

/** In key order, but for the key that is exactly the text, which comes first. */
async function find(search, wantedKeys, signal) {
  const exact = search.match === 'contains' && await describeKey(fromText(search.text));
  const found = { entries: exact ? [exact] : [], damaged: 0 };
  let cursor = '';
  do {
    const page = await listKeys(search, cursor, wantedKeys - found.entries.length, signal);
    found.entries.push(...page.entries.filter(entry => !exact || !sameBytes(entry.key, exact.key)));
    found.count ??= page.count;
    found.damaged += page.damaged;
    cursor = page.cursor;
  } while (cursor && found.entries.length < wantedKeys);
  return { ...found, hasMore: Boolean(cursor) && found.entries.length !== found.count };
}
