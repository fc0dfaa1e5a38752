import { Categorical } from "./categorical.js";

export default class MultiLabel extends Categorical {
  constructor(question) {
    super(question);
    this.list.classList.add("several");
    this.offerNone("None of these");
  }

  get chosen() {
    return this.value ?? [];
  }

  get problem() {
    return super.problem && "Choose the categories that apply, or “None of these”.";
  }

  pick(key) {
    const keys = this.chosen.includes(key) ? this.chosen.filter((other) => other !== key) : [...this.chosen, key];
    this.change(keys.length ? keys.sort() : null);
  }
}
