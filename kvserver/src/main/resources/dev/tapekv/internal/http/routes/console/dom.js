// Keys and values reach the page only as text nodes. The page's policy forbids turning a string into markup.

export const byId = id => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}
