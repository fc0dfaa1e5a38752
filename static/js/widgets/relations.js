import { Arcs } from "./arcs.js";
import { Categorical } from "./categorical.js";
import { button, element, excerpt, keyOf } from "./dom.js";
import { overlap, Passage } from "./passage.js";
import { neighbour, RelationEnds } from "./relation_ends.js";
import { relationId, RelationSet, same, spanId } from "./relation_set.js";
import { RelationVotes } from "./relation_votes.js";
import { Undo } from "./undo.js";

/** A longer list has only the relations that are in view. */
const MOST_LISTED = 40;
const NO_SPANS = [];

/** For a widget of spans: the one of relations whose arcs show with them, since there may be several. */
const drawing = new WeakMap();

const counted = (count) => `${count.toLocaleString("en")} relation${count === 1 ? "" : "s"}`;

/**
 * Choose the span that a relation starts at, then the one that it leads to, then its category.
 *
 * The widget of `spans` goes on drawing them, and lends this one the pointer while keys come here.
 */
export default class Relations extends Categorical {
  spans;
  #undo;
  #arcs;
  #ends;
  #set = new RelationSet();
  /** The answer of the spans as it was last seen. */
  #seen = null;
  /** Whether the person has said that there are no relations, `[]`, or has left the question unanswered, null. */
  #without;
  /** Whether the relations that are set aside came with an answer, and not from removing their spans here. */
  #taken = false;
  #selected = null;
  /** What the list shows, which most keys leave as it is. */
  #listed;
  #votes = new RelationVotes(this);
  #leavesByKey = new Map(this.leaves.map((leaf) => [leaf.key, leaf]));
  #status = element("p", { class: "hint span-status", role: "status" });
  #reverse = button({ class: "button small", "aria-keyshortcuts": "v" }, () => this.#turnRound(), "Reverse");
  #chips = element("ul", { class: "span-list relation-list" });
  #lacking = element("p", { class: "hint undo" });

  constructor(question, passage) {
    super(question);
    this.passage = Passage.of(passage);
    this.#arcs = new Arcs(this.passage);
    this.#ends = new RelationEnds(this);
    this.offerNone("No relations");
    this.body.append(element("div", { class: "span-tools relation-tools" }, this.#status, this.#reverse), this.#chips, this.#lacking);
    this.keys.push(
      ["← →", "Go to the span that a relation starts at, or leads to"],
      ["Space", "Start a relation at this span"],
      [", .", "Select the previous or next relation"],
      ["V", "Reverse the selected relation"],
      ["Delete", "Remove the selected relation"],
    );
    passage.classList.add("linked");
    this.passage.addEventListener("view", () => {
      if (!this.live && (this.#ends.cursor || this.#selected)) this.#ends.choose(null, null);
      if (!this.live) this.#votes.render();
      this.drawView();
    });
  }

  attach(spans) {
    this.spans = spans;
    this.#undo = Undo.of(spans);
    this.#undo.offerIn(this);
    if (!drawing.has(spans)) drawing.set(spans, this);
    spans.addEventListener("replace", ({ detail }) => {
      const { old, span } = detail;
      const offerUndo = () => {
        const lost = this.#set.setAside.filter(({ head, tail }) => same(head, old) || same(tail, old)).length;
        if (lost) this.#undo.add(`Removed ${this.#quoted(old)} and its ${counted(lost)}.`, () => spans.replace(null, old), detail);
      };
      // Only after the change is it known whether the relations have gone on to another span.
      if (old && !span) spans.addEventListener("change", offerUndo, { once: true });
    });
  }

  compare(votes) {
    this.#votes.show(votes);
  }

  /** Whether the pointer in the text is this widget's. */
  get live() {
    return this.spans?.borrower === this && !this.element.disabled;
  }

  /** The spans that can be linked. */
  get marked() {
    return this.#seen ?? NO_SPANS;
  }

  get chosen() {
    return this.#selected ? [this.#selected.category] : [];
  }

  get categoryKeys() {
    return (this.value ?? []).map(({ category }) => category);
  }

  get summary() {
    return this.value && counted(this.value.length);
  }

  describe(value, text) {
    const letters = [...text];
    const words = ({ start, end }) => `“${letters.slice(start, end).join("")}”`;
    return value.map(({ head, tail, category }) => `${words(head)} ${super.describe(category)} ${words(tail)}`).join(", ") || "No relations";
  }

  get problem() {
    if (this.#ends.tail) return "Choose the category of the relation that you began, or press Esc.";
    return super.problem && "Link the spans in the text, or choose “No relations”.";
  }

  get #answerOfSpans() {
    return (this.spans?.asked && this.spans.value) || null;
  }

  /** Whether the spans are answered, and too few for a relation. That is an answer here too. */
  get #nothingToLink() {
    return this.#seen ? this.#seen.length < 2 : !this.spans?.asked || !this.spans.problem;
  }

  get #answer() {
    const { standing } = this.#set;
    if (standing.length) return standing;
    return this.#without === undefined && this.#nothingToLink ? [] : (this.#without ?? null);
  }

  show(text, value = null) {
    this.#seen = this.#answerOfSpans;
    this.#reset(value ?? []);
    this.#taken = true;
    this.#without = value?.length === 0 && !this.#nothingToLink ? value : undefined;
    super.show(text, value && this.#answer);
  }

  #reset(relations) {
    this.#set.reset(relations, this.marked);
    this.#ends.clear();
    this.#selected = this.#listed = null;
    this.#undo?.clear();
  }

  follow() {
    if (this.#answerOfSpans === this.#seen) return;
    const before = this.value?.length ?? 0;
    this.#seen = this.#answerOfSpans;
    this.#set.follow(this.marked);
    this.#ends.clear();
    this.#selected = null;
    this.value = this.#answer;
    this.#taken &&= (this.value?.length ?? 0) >= before;
    this.render();
  }

  /** For the two answers without relations. */
  complete(value) {
    this.#reset([]);
    this.#without = value;
    super.complete(value);
  }

  /** Makes these relations the whole answer. */
  take(relations) {
    this.#reset(relations);
    this.#without = relations.length ? undefined : [];
    this.change(this.#answer);
  }

  activate() {
    if (this.spans?.asked && this.spans.borrower !== this) {
      drawing.set(this.spans, this);
      this.spans.lend(this);
      this.render();
    }
    if (this.#ends.tail || this.#selected) super.activate();
  }

  /** Puts a relation in the place of another; either may be absent. */
  #replace(old, relation) {
    this.#set.replace(old, relation);
    this.#without = undefined;
    this.#ends.clear(this.#ends.head);
    this.#selected = null;
    this.change(this.#answer);
  }

  #remove(relation) {
    this.#replace(relation, null);
    const words = `${this.#quoted(relation.head)} ${this.#nameOf(relation)} ${this.#quoted(relation.tail)}`;
    this.#undo.add(`Removed ${words}.`, () => this.#replace(null, relation));
  }

  #turnRound() {
    const [{ head, tail }, relation] = [this.#ends, this.#selected];
    if (tail) return this.#ends.choose(tail, head);
    const reversed = { ...relation, head: relation.tail, tail: relation.head };
    this.#replace(relation, reversed);
    this.#select(reversed);
  }

  pick(category) {
    const { head, tail } = this.#ends;
    if (tail) this.#replace(null, { head, tail, category });
    else if (this.#selected) this.#replace(this.#selected, { ...this.#selected, category });
    else this.#status.textContent = "Choose two spans in the text first.";
    if (tail) this.#status.prepend("Linked. ");
    if (document.activeElement.type === "search") document.activeElement.blur();
  }

  endsChanged() {
    this.#selected = null;
    this.render();
  }

  endsTaken() {
    if (this.leaves.length === 1) this.pick(this.leaves[0].key);
    else super.activate();
  }

  pointedAtNothing() {
    const idle = !this.#ends.head && !this.#selected;
    this.#ends.choose(null, null);
    const { prompt, key } = this.spans.question;
    if (idle) this.#status.textContent = `Only spans can be linked. To mark these words, go back to “${prompt || key}”.`;
  }

  #select(relation) {
    this.emit("engage");
    this.#ends.clear();
    this.#selected = relation;
    this.render();
    this.reveal(relation);
  }

  reveal({ head, tail }) {
    for (const end of [tail, head]) this.passage.reveal(this.spans.extentOf(end).start);
  }

  #wordsOf(span) {
    const { start, end } = this.spans.extentOf(span);
    return excerpt(this.passage.string.slice(start, end));
  }

  #quoted(span) {
    return `“${this.#wordsOf(span).textContent}”`;
  }

  #nameOf({ category }) {
    return this.#leavesByKey.get(category)?.name ?? category;
  }

  wordsFor(relation) {
    return [this.#wordsOf(relation.head), " ", element("bdi", {}, this.#nameOf(relation)), " → ", this.#wordsOf(relation.tail)];
  }

  #isSelected(relation) {
    return Boolean(this.#selected) && relationId(relation) === relationId(this.#selected);
  }

  render() {
    const [relations, { head, tail, cursor }] = [this.value ?? [], this.#ends];
    this.#chips.classList.toggle("in-view", relations.length > MOST_LISTED);
    this.#chips.ariaLabel = relations.length > MOST_LISTED ? "Relations in view" : "Relations";
    if (relations.length <= MOST_LISTED) this.#list(relations);
    this.#status.replaceChildren(...this.#advice);
    this.#reverse.hidden = !tail && !this.#selected;
    this.#offerLackingSpans();
    this.#votes.render();
    // One stray key mustn't wipe out the relations of a long document.
    for (const wipe of this.element.querySelectorAll(".plain")) wipe.disabled = relations.length > 0;
    if (drawing.get(this.spans) === this) {
      const extents = (...spans) => spans.filter(Boolean).map((span) => this.spans.extentOf(span));
      const linked = this.asked ? relations.flatMap((relation) => [relation.head, relation.tail]) : [];
      this.passage.link(new Set(linked.map((span) => this.spans.extentOf(span).start)));
      this.passage.highlight("relation-end", extents(head, this.#selected?.head, this.#selected?.tail));
      this.passage.highlight("relation-cursor", same(head, cursor) ? [] : extents(cursor));
    }
    super.render();
  }

  get #advice() {
    const { head, tail, cursor } = this.#ends;
    // Spans on the same words can only be told apart by their category.
    const named = (span) => [this.#wordsOf(span), " (", element("bdi", {}, this.spans.markOf(span).name), ")"];
    if (this.#selected) return [...this.wordsFor(this.#selected), ". Choose another category, or remove it."];
    if (tail) return ["From ", ...named(head), " to ", ...named(tail), ". Choose its category."];
    if (head) return ["From ", ...named(head), ". Choose the span that it leads to."];
    if (cursor) return ["Choose the span that the next relation starts at. Space takes ", ...named(cursor), "."];
    if (this.marked.length < 2) return ["A relation needs two spans."];
    return [`Choose one span in the text, then another${this.leaves.length > 1 ? ", then a category" : ""}.`];
  }

  /** An answer that was taken from someone else may link spans that aren't marked here. */
  #offerLackingSpans() {
    const aside = this.#taken && this.spans?.asked ? this.#set.setAside : [];
    const mark = () => {
      const ends = new Map(aside.flatMap(({ head, tail }) => [head, tail]).map((span) => [spanId(span), span]));
      for (const span of ends.values()) if (!this.#set.has(span)) this.spans.replace(null, span);
    };
    const words = `Left out, since a span isn't marked: ${counted(aside.length)}.`;
    this.#lacking.replaceChildren(...(aside.length ? [words, button({ class: "button small" }, mark, "Mark the missing spans")] : []));
  }

  #list(relations) {
    const listed = [this.#selected, ...relations].map((relation) => relation && relationId(relation)).join();
    if (listed === this.#listed) return;
    this.#listed = listed;
    const chips = relations.map((relation) => {
      const select = () => this.#select(relation);
      const pick = button({ "aria-pressed": String(this.#isSelected(relation)) }, select, ...this.wordsFor(relation));
      // The second half of a double click would remove the one that has moved up.
      const remove = button({ "aria-label": `Remove ${pick.textContent}` }, ({ detail }) => detail < 2 && this.#remove(relation), "×");
      return element("li", { class: `chip ${this.#leavesByKey.get(relation.category)?.colour}` }, pick, remove);
    });
    const focused = [...this.#chips.querySelectorAll("button")].indexOf(document.activeElement);
    this.#chips.replaceChildren(...chips);
    if (focused >= 0) (this.#chips.querySelectorAll("button")[focused] ?? this.passage.scroller).focus({ preventScroll: true });
    const selected = chips.find((chip) => chip.firstChild.ariaPressed === "true");
    if (selected) this.#chips.scrollTop = selected.offsetTop - this.#chips.clientHeight / 2;
  }

  /** Draws what depends on the part of the text that is in view. */
  drawView() {
    const [{ spans }, ends] = [this, this.#ends];
    if (!spans || !this.asked || !(this.value?.length || ends.head)) return this.#arcs.clear();
    const { visible } = this.passage;
    const around = spans.spanOf(visible);
    const inView = (this.value ?? []).filter(({ head, tail }) => overlap(head, around) || overlap(tail, around));
    if (this.value?.length > MOST_LISTED) this.#list(inView.slice(0, MOST_LISTED));
    if (!spans.owns || drawing.get(spans) !== this) return this.#arcs.clear();
    const between = (head, tail) => ({ head: spans.extentOf(head), tail: spans.extentOf(tail) });
    const arcs = inView.map((relation) => ({
      ...between(relation.head, relation.tail),
      name: this.#nameOf(relation),
      colour: this.#leavesByKey.get(relation.category)?.colour,
      selected: this.#isSelected(relation),
      onClick: () => this.element.disabled || this.#select(relation),
    }));
    const towards = ends.tail ?? (ends.head && ends.hovered);
    if (towards) arcs.push({ ...between(ends.head, towards), name: "?", colour: "pending", selected: true });
    this.#arcs.draw(arcs, visible);
  }

  press(event) {
    const action = this.filtering || !this.live ? null : this.#actionFor(event);
    if (!action) return super.press(event);
    event.preventDefault();
    action();
    return true;
  }

  #actionFor(event) {
    const [key, ends, selected] = [keyOf(event), this.#ends, this.#selected];
    const forward = this.passage.rightToLeft ? -1 : 1;
    const step = { ArrowRight: forward, ArrowLeft: -forward }[key];
    if (step) return () => ends.step(step, ends.cursor ?? selected?.head);
    if (event.target.type === "search") return null;
    if (key === "," || key === ".") return () => this.#stepRelation(key === "." ? 1 : -1);
    if (key === " " && ends.cursor && !event.target.matches("a, button, input, summary")) return () => ends.take(ends.cursor);
    if (key === "v" && (ends.tail || selected)) return () => this.#turnRound();
    if ((key === "Delete" || key === "Backspace") && selected) return () => this.#remove(selected);
    return key === "Escape" && (ends.cursor || selected) ? () => ends.choose(null, null) : null;
  }

  #stepRelation(direction) {
    const relations = this.value ?? [];
    const at = relations.findIndex((relation) => this.#isSelected(relation));
    const visible = this.spans.spanOf(this.passage.visible);
    if (relations.length) this.#select(neighbour(relations, at, direction, visible, ({ head }) => head));
  }
}
