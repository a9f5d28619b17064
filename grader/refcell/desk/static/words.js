// How numbers, names and titles are written on every screen.

export const number = (value) => (value == null ? "–" : String(Math.round(value * 100) / 100));
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const nameOf = (who) => (who.name ? `${who.name} (${who.student})` : who.student);
export const partTitle = (part) => `Part ${part.number}. ${part.title}`;

/** True if `text` has every word of `query`, whatever the case and the accents. */
export function hasWords(text, query) {
  const plain = (each) => each.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return plain(query)
    .split(/[\s,]+/)
    .every((word) => plain(text).includes(word));
}
