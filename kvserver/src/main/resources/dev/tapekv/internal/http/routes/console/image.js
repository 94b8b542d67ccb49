// Previews. As a data: URL in an img, even an SVG runs no script and loads nothing.
import { element } from './dom.js';

/** For values that came without a media type, as those over TCP do. */
const SIGNATURES = { png: /^\x89PNG\r\n/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8[79]a/, webp: /^RIFF.{4}WEBP/s };

const namedType = mediaType => /^image\/[\w.+-]+/i.exec(mediaType)?.[0];

export const mayBeImage = mediaType => !mediaType || mediaType === 'application/octet-stream' || Boolean(namedType(mediaType));

/** Undefined if it is no image. */
export function imageType(bytes, mediaType) {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const format = Object.keys(SIGNATURES).find(name => SIGNATURES[name].test(start));
  return format ? `image/${format}` : namedType(mediaType);
}

export function imagePreview(bytes, type) {
  const image = Object.assign(element('img', ''), { alt: 'The value as an image' });
  const caption = element('figcaption', 'note');
  image.addEventListener('load', () => caption.append(`${image.naturalWidth} × ${image.naturalHeight}`));
  image.addEventListener('error', () => image.replaceWith('The browser cannot show these bytes as an image.'));
  const reader = new FileReader();
  reader.addEventListener('load', () => (image.src = reader.result));
  reader.readAsDataURL(new Blob([bytes], { type }));
  return element('figure', 'preview', image, caption);
}
