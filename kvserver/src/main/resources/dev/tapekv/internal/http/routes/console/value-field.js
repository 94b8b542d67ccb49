import { MAX_EDITABLE_BYTES, MAX_PREVIEW_BYTES, MAX_VALUE_BYTES } from './api.js';
import { sameBytes } from './bytes.js';
import { setHidden } from './dom.js';
import { formatBytes } from './format.js';
import { imagePreview, imageType } from './image.js';
import { bestView, views } from './views.js';

/** A value and its media type, as typed or chosen. One that was merely looked at, in whichever view, keeps its exact bytes. */
export class ValueField {
  #ui;
  #view;
  #bytes; // As of the last change of view. Undefined if the value was too large to fetch.
  #shown; // What the text area held then.
  #file; // Chosen and not yet saved: its bytes, and the media type to go back to.

  constructor(ui) {
    this.#ui = ui;
  }

  get hasFile() {
    return this.#file !== undefined;
  }

  load({ bytes, mediaType }) {
    this.#ui.mediaType.value = mediaType;
    this.#show(bytes);
  }

  /** Throws if what was typed is not valid. */
  read() {
    const mediaType = this.#ui.mediaType.value.trim();
    if (!/^[ -~]{0,255}$/.test(mediaType)) throw new Error('A media type is at most 255 characters of ASCII.');
    return { bytes: this.#file?.bytes ?? this.#typedBytes(), mediaType };
  }

  differsFrom({ bytes, mediaType }) {
    return this.hasFile || this.#ui.mediaType.value.trim() !== mediaType.trim() || this.#typedOtherThan(bytes);
  }

  /** Touches nothing that may have been typed while the save was under way. */
  noteSaved({ bytes }) {
    if (this.hasFile) this.#show(bytes);
  }

  switchTo(view) {
    const bytes = this.#typedBytes();
    if (!this.#tryView(view, bytes)) throw new Error(`These bytes cannot be edited as ${view === 'json' ? 'JSON' : view}.`);
  }

  /** A file lies over the value until it is saved or removed. Returns whether it was taken. */
  async chooseFile(file, stored) {
    if (file.size > MAX_VALUE_BYTES) throw new Error(`The file has ${formatBytes(file.size)}, and a value is at most 64 MiB.`);
    if (this.#typedOtherThan(stored.bytes) && !confirm('Put the file in place of the changes to this value?')) return false;
    const bytes = new Uint8Array(await file.arrayBuffer());
    this.#file = { bytes, name: file.name, earlierType: this.#file?.earlierType ?? this.#ui.mediaType.value };
    this.#ui.mediaType.value = file.type;
    this.#render();
    return true;
  }

  removeFile() {
    this.#ui.mediaType.value = this.#file.earlierType;
    this.#file = undefined;
    this.#render();
  }

  #typedBytes() {
    const text = this.#ui.value.value;
    return text === this.#shown ? this.#bytes : views[this.#view].parse(text, this.#bytes);
  }

  #typedOtherThan(bytes) {
    try {
      return !sameBytes(this.#typedBytes(), bytes);
    } catch {
      return true;
    }
  }

  /** A new version of the value stays in the same view if it can. A first value, or a file, gets the view that suits it. */
  #show(bytes) {
    const earlier = this.hasFile || !this.#bytes?.length ? undefined : this.#view;
    this.#file = undefined;
    if (earlier && this.#tryView(earlier, bytes)) return;
    if (!this.#tryView('image', bytes)) this.#tryView(isEditable(bytes) ? bestView(bytes) : undefined, bytes);
  }

  /** With no view, there is only a note that the value is too large. */
  #tryView(view, bytes) {
    let shown = '';
    if (view === 'image') shown = this.#imageType(bytes) ? '' : null;
    else if (view) shown = isEditable(bytes) ? views[view].show(bytes) : null;
    if (shown === null) return false;
    this.#view = view;
    this.#bytes = bytes;
    if (this.#ui.value.value !== shown) this.#ui.value.value = shown;
    this.#shown = this.#ui.value.value;
    this.#render();
    return true;
  }

  #imageType(bytes) {
    return bytes?.length <= MAX_PREVIEW_BYTES ? imageType(bytes, this.#ui.mediaType.value) : undefined;
  }

  #render() {
    const ui = this.#ui;
    const bytes = this.#file?.bytes ?? this.#bytes;
    const type = this.#imageType(bytes);
    for (const button of ui.views.children) {
      button.hidden = button.value === 'image' && !type;
      button.disabled = this.hasFile || (button.value !== 'image' && !isEditable(bytes));
      button.setAttribute('aria-pressed', !this.hasFile && button.value === this.#view);
    }
    ui.mediaType.disabled = !bytes;
    setHidden(ui.chosenFile, !this.hasFile, ui.upload);
    ui.fileName.textContent = this.hasFile ? `${this.#file.name}, ${formatBytes(bytes.length)}, is not stored until you save.` : '';
    setHidden(ui.value, this.hasFile || !views[this.#view], ui.upload);
    ui.display.hidden = !ui.value.hidden;
    if (ui.display.hidden) ui.display.replaceChildren();
    else if (type) ui.display.replaceChildren(imagePreview(bytes, type));
    else ui.display.replaceChildren(this.hasFile ? 'No preview' : 'Too large to edit here. Download it, or upload a replacement.');
  }
}

const isEditable = bytes => bytes?.length <= MAX_EDITABLE_BYTES;
