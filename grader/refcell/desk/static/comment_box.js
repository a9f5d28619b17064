// The box for a comment, and the earlier comments that it offers.

import { el, fill } from "./elements.js";
import { hasWords } from "./words.js";

const MOST_OFFERS = 4;

export class CommentBox {
  chosen = -1; // which offer is in the box; -1 while it holds what was typed
  matches = [];

  /** `earlier` returns the comments to offer. */
  constructor(earlier, onChange) {
    Object.assign(this, { earlier, onChange });
    const oninput = () => {
      this.setText(this.box.value);
      onChange(this.box.value);
    };
    this.box = el("textarea", {
      rows: 2,
      maxlength: 20000,
      dir: "auto",
      oninput,
      onkeydown: (event) => this.onKey(event),
    });
    this.offers = el("div.offers", { role: "group", "aria-label": "Earlier comments" });
  }

  setText(text) {
    if (this.box.value !== text) this.box.value = text;
    this.typed = text;
    this.chosen = -1;
    this.matches = this.earlier()
      .filter((each) => each !== text && hasWords(each, text))
      .slice(0, MOST_OFFERS);
    this.drawOffers();
  }

  drawOffers() {
    const offer = (text, at) => {
      const onclick = () => this.choose(at);
      return el(
        "button.offer",
        { type: "button", title: text, "aria-pressed": String(at === this.chosen), onclick },
        text,
      );
    };
    fill(this.offers, this.matches.map(offer));
  }

  choose(at) {
    this.chosen = at;
    this.box.value = this.matches[at] ?? this.typed;
    this.box.focus();
    this.drawOffers();
    this.onChange(this.box.value);
  }

  /** At the end of the text, ↓ steps through the offers, and ↑ steps back to what was typed. */
  onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isAtEnd = this.box.selectionStart === this.box.value.length;
    const next = this.chosen + step;
    if (!step || !isAtEnd || event.isComposing || next < -1 || next >= this.matches.length) return;
    event.preventDefault();
    this.choose(next);
  }
}
