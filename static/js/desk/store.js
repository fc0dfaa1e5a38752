import { PATH_PREFIX } from "../site.js";

/** The keys of what the annotator wrote. The other keys are their settings. */
const WORK = /^(outbox:|draft:|change:|reason:|question$)/;

/** Storage can be full or switched off, and the desk has to work without it. */
function tryStorage(use, otherwise) {
  try {
    return use(localStorage);
  } catch {
    return otherwise;
  }
}

/** What this browser keeps for one annotator in one round. Each thing has its own key, so tabs can't clash. */
export class Store {
  #prefix;
  /** What storage wouldn't take, which lasts as long as the page. */
  #inMemory = new Map();
  #cleared = false;

  constructor(prefix) {
    this.#prefix = PATH_PREFIX + prefix;
  }

  /** The stores of the desks that an account has opened since it last signed out. */
  static ofAccount(account) {
    const keys = tryStorage(Object.keys, []).filter((key) => key.startsWith(PATH_PREFIX));
    const prefixes = keys.map((key) => key.slice(PATH_PREFIX.length).match(/^(goldsmith:[\d:]+)desk$/)?.[1]);
    const stores = prefixes.filter(Boolean).map((prefix) => new Store(prefix));
    return stores.filter((store) => store.get("desk")?.account === account);
  }

  get(key) {
    return this.#inMemory.get(key) ?? tryStorage((storage) => JSON.parse(storage.getItem(this.#prefix + key)), null);
  }

  set(key, value) {
    if (this.#cleared) return;
    const kept = tryStorage((storage) => storage.setItem(this.#prefix + key, JSON.stringify(value)) ?? true, false);
    if (kept) this.#inMemory.delete(key);
    else this.#inMemory.set(key, value);
  }

  /** Whether closing the page would lose work whose key starts with `kind`. */
  atRisk(kind = "") {
    return [...this.#inMemory.keys()].some((key) => WORK.test(key) && key.startsWith(kind));
  }

  delete(key) {
    this.#inMemory.delete(key);
    tryStorage((storage) => storage.removeItem(this.#prefix + key));
  }

  /** Everything whose key starts with `kind`. */
  all(kind) {
    const keys = this.#keys.filter((key) => key.startsWith(kind));
    return keys.map((key) => this.get(key)).filter(Boolean);
  }

  get #keys() {
    const own = tryStorage(Object.keys, []).filter((key) => key.startsWith(this.#prefix));
    return [...new Set([...own.map((key) => key.slice(this.#prefix.length)), ...this.#inMemory.keys()])];
  }

  /** The entries that wait to be sent, oldest first. */
  get outbox() {
    return this.all("outbox:").sort((a, b) => a.sequence - b.sequence);
  }

  get workKeys() {
    return this.#keys.filter((key) => WORK.test(key));
  }

  /** Deletes all work, and takes no more. */
  clear() {
    this.#cleared = true;
    for (const key of [...this.workKeys, "desk"]) this.delete(key);
  }

  /** Calls back when another tab has cleared the store. */
  onClear(callback) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== `${this.#prefix}desk` || newValue !== null) return;
      this.clear();
      callback();
    });
  }
}
