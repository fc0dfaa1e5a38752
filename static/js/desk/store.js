/** What this browser keeps for one annotator in one round. Each thing has its own key, so tabs can't clash. */
export class Store {
  #prefix;
  /** What storage wouldn't take, which lasts as long as the page. */
  #unkept = new Map();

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
    return this.#unkept.get(key) ?? this.#try((storage) => JSON.parse(storage.getItem(this.#prefix + key)), null);
  }

  set(key, value) {
    const kept = this.#try((storage) => storage.setItem(this.#prefix + key, JSON.stringify(value)) ?? true, false);
    if (kept) this.#unkept.delete(key);
    else this.#unkept.set(key, value);
  }

  /** Whether closing the page would lose something whose key starts with `kind`. */
  atRisk(kind) {
    return [...this.#unkept.keys()].some((key) => key.startsWith(kind));
  }

  delete(key) {
    this.#unkept.delete(key);
    this.#try((storage) => storage.removeItem(this.#prefix + key));
  }

  /** Everything whose key starts with `kind`. */
  all(kind) {
    const keys = this.#try(Object.keys, []).filter((key) => key.startsWith(this.#prefix + kind));
    return keys.map((key) => this.get(key.slice(this.#prefix.length))).filter(Boolean);
  }
}
