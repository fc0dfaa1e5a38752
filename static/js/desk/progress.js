import { byId } from "../widgets/dom.js";

const MOST_AHEAD = 5;
const AHEAD_WHEN_HELPING = 2;

/** The annotator's own progress: the server's count, and what they have done since. */
export class Progress {
  constructor() {
    this.read(document);
  }

  read(page) {
    const { labelled, remaining } = page.getElementById("progress").dataset;
    [this.labelled, this.remaining] = [Number(labelled), Number(remaining)];
    this.#render();
  }

  count(label, earlier) {
    this.labelled += !label.skip - Boolean(earlier && !earlier.skip);
    if (!earlier) this.remaining = Math.max(0, this.remaining - 1);
    this.#render();
  }

  /** How many texts to hold beyond the current one: near the end, few, lest others be kept from theirs. */
  get ahead() {
    return this.remaining ? Math.max(1, Math.min(this.remaining - 1, MOST_AHEAD)) : AHEAD_WHEN_HELPING;
  }

  #render() {
    const share = this.labelled + this.remaining;
    const [done, all] = [this.labelled, share].map((count) => count.toLocaleString("en"));
    Object.assign(byId("progress").querySelector("progress"), { max: share || 1, value: this.labelled });
    byId("progress").querySelector("output").value = this.remaining ? `${done} of ${all}` : `${done} labelled`;
  }
}
