import { percentEncode, showKey } from './bytes.js';
import { element, setText } from './dom.js';
import { formatContents } from './format.js';

const MAX_SHOWN_CHARACTERS = 200;
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

/** The rows of the list. Those that stay are never moved, so focus and scroll position hold. Together they are one tab stop. */
export class KeyRows {
  #list;
  #heir;
  #onChoose;
  #buttons = new Map();
  #tabStop;
  #currentId;

  /** The heir gets the focus when no row is left to take it. */
  constructor(list, heir, onChoose) {
    this.#list = list;
    this.#heir = heir;
    this.#onChoose = onChoose;
    list.addEventListener('focusin', event => event.target !== list && this.#setTabStop(event.target));
    list.addEventListener('keydown', event => {
      if (!STEPS[event.key] || event.altKey) return;
      event.preventDefault();
      this.#near(this.#tabStopIndex() + STEPS[event.key])?.focus();
    });
  }

  show(entries) {
    const hadFocus = this.#list.contains(document.activeElement);
    const index = this.#tabStopIndex();
    const old = this.#buttons;
    this.#buttons = new Map(entries.map(entry => {
      const id = percentEncode(entry.key);
      const button = old.get(id) ?? this.#newButton(entry.key, id);
      setText(button.lastChild, (entry.expiresAt ? 'expires · ' : '') + formatContents(entry));
      return [id, button];
    }));
    old.forEach((button, id) => this.#buttons.has(id) || button.parentNode.remove());
    let next = this.#list.firstChild;
    for (const { parentNode: row } of this.#buttons.values()) {
      if (row === next) next = next.nextSibling;
      else this.#list.insertBefore(row, next);
    }
    if (!this.#tabStop?.isConnected) this.#setTabStop(this.#near(index));
    if (hadFocus && !this.#list.contains(document.activeElement)) this.focus();
  }

  markCurrent(key) {
    this.#buttons.get(this.#currentId)?.removeAttribute('aria-current');
    this.#currentId = key && percentEncode(key);
    this.#buttons.get(this.#currentId)?.setAttribute('aria-current', true);
  }

  focus() {
    (this.#tabStop ?? this.#heir).focus();
  }

  focusRow(index) {
    this.#near(index)?.focus({ preventScroll: true });
  }

  #newButton(key, id) {
    const label = showKey(key).slice(0, MAX_SHOWN_CHARACTERS);
    const button = element('button', '', element('span', 'key', label), element('span', 'note'));
    Object.assign(button, { title: label, tabIndex: -1 }).addEventListener('click', () => this.#onChoose(key));
    if (id === this.#currentId) button.setAttribute('aria-current', true);
    return element('li', '', button).firstChild;
  }

  #setTabStop(button) {
    if (this.#tabStop) this.#tabStop.tabIndex = -1;
    this.#tabStop = button;
    if (button) button.tabIndex = 0;
  }

  #tabStopIndex() {
    return Array.from(this.#buttons.values()).indexOf(this.#tabStop);
  }

  #near(index) {
    return this.#list.children[Math.max(0, Math.min(this.#buttons.size - 1, index))]?.firstChild;
  }
}
