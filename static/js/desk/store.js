/** What this browser keeps for one annotator in one round. Each thing has its own key, so tabs can't clash. */
export class Store {
  #prefix;

  constructor(prefix) {
    this.#prefix = prefix;
  }

  /** Storage can be full or switched off, and the desk has to work without it. */
  #try(use, otherwise) {
    try {
      return use(localStorage);
    } catch {
      return otherwise;
    }
  }

  get(key) {
    return this.#try((storage) => JSON.parse(storage.getItem(this.#prefix + key)), null);
  }

  /** Whether it could be kept. */
  set(key, value) {
    return this.#try((storage) => storage.setItem(this.#prefix + key, JSON.stringify(value)) ?? true, false);
  }

  delete(key) {
    this.#try((storage) => storage.removeItem(this.#prefix + key));
  }

  /** Everything whose key starts with `kind`. */
  all(kind) {
    const keys = this.#try(Object.keys, []).filter((key) => key.startsWith(this.#prefix + kind));
    return keys.map((key) => this.get(key.slice(this.#prefix.length))).filter(Boolean);
  }
}
