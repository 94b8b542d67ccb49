// Keys and values reach the page only as text nodes. The page's policy forbids turning a string into markup.

export const byId = id => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** The elements that have an id, by that id in camel case. */
export const partsOf = root => Object.fromEntries(Array.from(root.querySelectorAll('[id]'),
  part => [part.id.replace(/-./g, dashed => dashed[1].toUpperCase()), part]));

/** Leaves the same text alone, which keeps a selection, and keeps a screen reader from repeating it. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** A double click is one action, even if that has ended before the second click. */
export function onClick(button, action) {
  button.addEventListener('click', event => {
    event.preventDefault();
    if (event.detail < 2) action();
  });
}

/** Hides or shows. If that would drop the keyboard's focus, the heir gets it. */
export function setHidden(target, hidden, heir) {
  if (hidden && target.contains(document.activeElement)) heir.focus({ preventScroll: true });
  target.hidden = hidden;
}

export const sleep = millis => new Promise(resume => setTimeout(resume, millis));
