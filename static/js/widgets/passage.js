// The passage is the element that shows the text. This draws in it, and converts between the page and offsets.
// An extent is `{start, end}` in UTF-16 units of the element's text.

import { cutIntoPieces, drawPiece } from "./pieces.js";
import { pointIn, rangeBetween } from "./ranges.js";
import { firstIndex } from "./segmented_text.js";

/** How many characters beyond the view are highlighted, so that scrolling doesn't outrun them. */
const HIGHLIGHTED_BEYOND = 1000;
/** The pixels that are kept free above and below what is revealed. */
const MARGIN = 64;

const passages = new WeakMap();

export const overlap = (a, b) => a.start < b.end && b.start < a.end;

const lookAlike = (a, b) =>
  a?.start === b?.start && a?.end === b?.end && a?.colour === b?.colour && a?.name === b?.name && a?.linked === b?.linked;

/**
 * The page may put any elements in the passage, and replace them at any time.
 *
 * Events: "draw" when the marks or highlights have changed, and "view" in the next frame after that or after
 * scrolling or resizing, when whatever is placed by the text's position should be placed again.
 * A search sends "found", with the extent that the person stopped at as its `detail`.
 */
export class Passage extends EventTarget {
  /** What was last painted: extents with a `name`, and classes in `colour`. */
  marks = [];
  /** Extents by the name of their highlight. */
  highlights = new Map();
  #cut = [];
  #string = "";
  #awake = [];
  #selected = null;
  #linked = new Set();
  #frame = null;

  static of(element) {
    if (!passages.has(element)) passages.set(element, new Passage(element));
    return passages.get(element);
  }

  constructor(element) {
    super();
    this.element = element;
    document.addEventListener("scroll", ({ target }) => target.contains(element) && this.#moved(), true);
    new ResizeObserver(() => this.#moved()).observe(element);
    addEventListener("resize", () => this.#moved());
  }

  get #pieces() {
    if (!this.element.contains(this.#cut[0]?.element ?? null)) {
      this.#cut = cutIntoPieces(this.element);
      this.#string = this.element.textContent;
      this.marks = [];
      this.#selected = null;
      for (const name of this.highlights.keys()) CSS.highlights?.delete(name);
      this.highlights.clear();
    }
    return this.#cut;
  }

  get string() {
    return this.#pieces.length ? this.#string : "";
  }

  /** The element that scrolls the text. */
  get scroller() {
    return this.element.closest("section");
  }

  get rightToLeft() {
    return this.element.matches(":dir(rtl)");
  }

  /** The index of the piece that holds a character, or else of the next or the last. */
  #indexAt(offset) {
    return Math.min(firstIndex(this.#pieces, ({ end }) => end > offset), this.#cut.length - 1);
  }

  /** Shows marks and a selection in place of the earlier ones. Only the pieces that differ are drawn again. */
  paint(marks, selected = null) {
    const pieces = this.#pieces;
    const within = pieces.map(() => []);
    for (const plain of marks) {
      const mark = this.#linked.has(plain.start) ? { ...plain, linked: true } : plain;
      for (let at = firstIndex(pieces, ({ end }) => end > mark.start); pieces[at]?.start < mark.end; at += 1) within[at].push(mark);
    }
    for (const [at, piece] of pieces.entries()) {
      const selection = selected && overlap(piece, selected) ? selected : null;
      const [drawn, wanted] = [piece.drawn ?? [null], [...within[at], selection]];
      if (drawn.length !== wanted.length || !wanted.every((one, n) => lookAlike(one, drawn[n])))
        drawPiece(piece, this.#string, within[at], selection);
      piece.drawn = wanted;
    }
    this.marks = marks;
    this.#selected = selected;
    this.#drawn();
  }

  /** Makes room for arcs above the lines of the marks that start at these offsets, and above no others. */
  link(starts) {
    if (starts.size === this.#linked.size && [...starts].every((start) => this.#linked.has(start))) return;
    this.#linked = starts;
    if (this.#pieces.length) this.paint(this.marks, this.#selected);
  }

  /** Tints extents by the style `::highlight(NAME)`, without changing the elements, until the text is replaced. */
  highlight(name, extents) {
    if (this.#pieces.length) this.highlights.set(name, extents);
    this.#drawn();
  }

  #drawn() {
    this.dispatchEvent(new Event("draw"));
    this.#moved();
  }

  #moved() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (!this.element.checkVisibility() || !this.#pieces.length) return;
      if (this.highlights.size) this.#drawHighlights();
      this.dispatchEvent(new Event("view"));
    });
  }

  #drawHighlights() {
    const { start, end } = this.visible;
    const near = { start: start - HIGHLIGHTED_BEYOND, end: end + HIGHLIGHTED_BEYOND };
    for (const [name, extents] of this.highlights) {
      const ranges = extents.filter((extent) => overlap(extent, near)).map((extent) => this.rangeOf(extent));
      CSS.highlights?.set(name, new Highlight(...ranges));
    }
  }

  /** An extent as a range of the page, which lasts until the next painting. Measure only those near the view. */
  rangeOf({ start, end }) {
    const point = (offset, side) => {
      const piece = this.#pieces[this.#indexAt(offset + side - 1)];
      return piece ? pointIn(piece.element, Math.max(0, offset - piece.start), side) : [this.element, 0];
    };
    return rangeBetween(point(start, 1), point(end, 0));
  }

  /** How far into the text a place in the page is. One before or after the passage gives the text's ends. */
  #offsetOf(node, offset) {
    const before = new Range();
    before.selectNodeContents(this.element);
    const side = before.comparePoint(node, offset);
    if (side <= 0) before.setEnd(node, offset);
    return before.toString().length;
  }

  /** The extent of the text that the browser's own selection covers, if any. */
  get selection() {
    if (getSelection().isCollapsed) return null;
    const range = getSelection().getRangeAt(0);
    const start = this.#offsetOf(range.startContainer, range.startOffset);
    const end = this.#offsetOf(range.endContainer, range.endOffset);
    return start < end ? { start, end } : null;
  }

  /** The gap between two characters that is nearest to a point of the window. */
  offsetAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
    const node = caret?.offsetNode ?? caret?.startContainer;
    return this.element.contains(node ?? null) ? this.#offsetOf(node, caret.offset ?? caret.startOffset) : null;
  }

  /** The extent between two pointer events. Chromium selects nothing if a drag starts in a letter's very middle. */
  dragged(down, up) {
    const [start, end] = [down, up].map(({ x, y }) => this.offsetAt(x, y)).sort((a, b) => a - b);
    return down.pointerType === "mouse" && start !== null && end - start > 1 ? { start, end } : null;
  }

  /** The top and bottom of the part of the window in which the passage can be seen. */
  get #view() {
    const { top, bottom } = this.scroller.getBoundingClientRect();
    return [Math.max(0, top), Math.min(innerHeight, bottom)];
  }

  /** The first offset whose line has its middle below a height of the window. */
  #offsetBelow(y) {
    const piece = this.#pieces[firstIndex(this.#cut, ({ element }) => element.getBoundingClientRect().bottom > y)];
    if (!piece) return this.#string.length;
    const isBelow = (_, at) => {
      // A few characters, since one alone may take no room.
      const [box] = this.rangeOf({ start: piece.start + at, end: Math.min(piece.start + at + 4, piece.end) }).getClientRects();
      return !box || box.top + box.height / 2 > y;
    };
    return piece.start + firstIndex({ length: piece.end - piece.start }, isBelow);
  }

  /** The extent of the lines that are in view. */
  get visible() {
    const [start, end] = this.#view.map((y) => this.#offsetBelow(y));
    return { start, end };
  }

  isInView(extent) {
    return overlap(extent, this.visible);
  }

  /** The box of a character, with the true heights of the pieces around it in place of their guesses. */
  #boxAt(offset) {
    const at = this.#indexAt(offset);
    const around = this.#cut.slice(Math.max(0, at - 1), at + 2);
    for (const piece of [...this.#awake, ...around]) piece.element.classList.toggle("awake", around.includes(piece));
    this.#awake = around;
    return this.rangeOf({ start: offset, end: offset + 1 }).getBoundingClientRect();
  }

  /** Scrolls as little as it takes to show a character. One that is far away comes to the upper third. */
  reveal(offset) {
    const box = this.#boxAt(offset);
    const { top, bottom, height } = this.scroller.getBoundingClientRect();
    const margin = Math.min(MARGIN, (height - box.height) / 2);
    const by = Math.min(0, box.top - margin - top) + Math.max(0, box.bottom + margin - bottom);
    this.scroller.scrollTop += Math.abs(by) > height / 2 ? box.top - top - height / 3 : by;
    if (top < 0 || bottom > innerHeight) this.scroller.scrollIntoView({ block: "nearest" });
  }

  /** Scrolls so that a character's line is the first in view. */
  scrollTo(offset) {
    const box = this.#boxAt(offset);
    this.scroller.scrollTop += box.top - box.height / 2 - this.scroller.getBoundingClientRect().top;
  }
}
