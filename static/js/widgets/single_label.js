import { Categorical } from "./categorical.js";

export default class SingleLabel extends Categorical {
  instant = true;

  get chosen() {
    return this.value === null ? [] : [this.value];
  }

  pick(key) {
    this.complete(key);
  }
}
