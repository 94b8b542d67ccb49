import { putEntry, setExpiry } from './api.js';
import { fromText } from './bytes.js';
import { Conflict, isInDoubt, writeOver } from './conflict.js';
import { onClick, setHidden } from './dom.js';
import { ValueField } from './value-field.js';

const BLANK = { bytes: new Uint8Array(), mediaType: '' };

/** The form for a string. It acts through its pane, which has the stored entry, runs one action at a time, and reports. */
export class Editor {
  #ui;
  #pane;
  #value;
  #savesInDoubt = [];

  constructor(ui, pane) {
    this.#ui = ui;
    this.#pane = pane;
    this.#value = new ValueField(ui);
    const save = () => pane.root.reportValidity() && pane.run(() => this.#save(), { says: 'Saving…' });
    onClick(ui.save, save);
    pane.root.addEventListener('submit', event => event.preventDefault());
    pane.root.addEventListener('input', event => event.target !== ui.file && pane.noteTyping(event.target));
    ui.views.addEventListener('click', ({ target }) => target.value && pane.attempt(() => this.#value.switchTo(target.value)));
    onClick(ui.upload, () => pane.isBusy || ui.file.click());
    onClick(ui.removeFile, () => pane.run(() => this.#value.removeFile()));
    ui.file.addEventListener('change', () => {
      const [file] = ui.file.files;
      ui.file.value = '';
      if (file) pane.run(() => this.#choose(file), { locks: true });
    });
    onClick(ui.setExpiry, () => ui.ttl.reportValidity() && pane.run(() => this.#setExpiry()));
    onClick(ui.removeExpiry, () => pane.run(() => this.#expire(undefined)));
  }

  get isEdited() {
    const { entry } = this.#pane;
    return this.#ui.ttl.value !== '' || (!entry && this.#ui.keyInput.value !== '') || this.#value.differsFrom(entry ?? BLANK);
  }

  /** Drops whatever was typed. */
  load(entry) {
    this.#value.load(entry ?? BLANK);
    this.#ui.ttl.value = '';
    this.#savesInDoubt = [];
  }

  showControlsFor(entry) {
    const ui = this.#ui;
    ui.download.hidden = ui.setExpiry.hidden = !entry;
    setHidden(ui.removeExpiry, !entry?.expiresAt, ui.setExpiry);
    ui.ttl.placeholder = entry?.expiresAt ? 'as set' : 'never';
  }

  async #choose(file) {
    const { entry } = this.#pane;
    if (await this.#value.chooseFile(file, entry ?? BLANK) && !entry) this.#ui.keyInput.value ||= file.name;
  }

  /** `agreed` is the entry that the user has agreed to replace, after a conflict. */
  async #save(agreed) {
    const { entry, isOutdated } = this.#pane;
    if (!entry && this.#ui.keyInput.value === '') throw new Error('Give the key a name.');
    if (entry && !this.isEdited && !isOutdated && !agreed && this.#savesInDoubt.length === 0) return 'Saved.';
    const value = this.#value.read();
    const ttl = this.#ttl();
    if (!value.bytes) return ttl ? this.#expire(ttl) : 'There is nothing to save.';

    const over = agreed ?? entry ?? { key: fromText(this.#ui.keyInput.value) };
    try {
      this.#pane.noteWritten(await writeOver(over, [over, value, ...this.#savesInDoubt], current => putEntry(current, value, ttl)));
    } catch (error) {
      if (isInDoubt(error)) this.#savesInDoubt = [value, ...this.#savesInDoubt.slice(0, 2)];
      if (error instanceof Conflict && !error.current?.type) {
        error.wayOn = { label: 'Save anyway', says: 'Saving…', action: () => this.#save(error.current ?? { key: over.key }) };
      }
      throw Object.assign(error, { outcome: isInDoubt(error) ? 'This may not have been saved.' : 'Not saved.' });
    }
    this.#savesInDoubt = [];
    this.#value.noteSaved(value);
    this.#clearTtl(ttl);
    return this.isEdited ? 'Saved, but for what was typed since.' : 'Saved.';
  }

  #setExpiry() {
    if (!this.#ttl()) throw new Error('Say how soon the key expires.');
    return this.#expire(this.#ttl());
  }

  /** Leaves any edits to the value where they are. */
  async #expire(ttl) {
    const { entry } = this.#pane;
    this.#pane.noteWritten(await writeOver(entry, [entry], current => setExpiry(current, ttl)));
    this.#clearTtl(ttl);
    return ttl ? 'Expiry set.' : 'Expiry removed.';
  }

  #ttl() {
    return this.#ui.ttl.value === '' ? undefined : this.#ui.ttl.valueAsNumber * Number(this.#ui.ttlUnit.value);
  }

  /** Unless another has been typed since. */
  #clearTtl(sent) {
    if (this.#ttl() === sent) this.#ui.ttl.value = '';
  }
}
