// A coder's answers on their way to the server. Each stays on this device until the server has it,
// and is sent under one key however often that takes, so it is neither lost nor doubled.

import { send } from "../service.js";

const PASSING = [401, 408, 429];

// An entry with only a key takes the answer back.
export const isAnswer = (body) => Boolean(body.answers || body.skip);

export class Outbox {
  // Why the waiting answers are not getting through, if they are not.
  obstacle = null;
  #sending = null;
  #latest = 0;

  constructor(path, account, onChange) {
    Object.assign(this, { path, prefix: `outbox ${account.id} ${path} `, onChange });
  }

  // One entry for each answer, so that two tabs cannot overwrite each other's.
  get all() {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    return names.sort().map((name) => ({ ...JSON.parse(localStorage[name]), name }));
  }

  get waiting() {
    return this.all.filter((one) => !one.refusal);
  }

  get refused() {
    return this.all.filter((one) => one.refusal);
  }

  add(body, text) {
    const key = crypto.randomUUID();
    this.#latest = Math.max(Date.now(), this.#latest + 1); // the names keep the order
    const name = `${this.prefix}${this.#latest} ${key}`;
    localStorage[name] = JSON.stringify({ key, body, opening: text.slice(0, 200) });
    this.flush();
  }

  retry() {
    for (const one of this.refused) this.#mark(one, null);
    return this.flush();
  }

  flush() {
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      this.onChange();
    });
    return this.#sending;
  }

  async #sendAll() {
    for (let [next] = this.waiting; next && (await this.#send(next)); [next] = this.waiting) {
      this.onChange();
    }
  }

  // Returns whether the next answer is worth trying.
  async #send(one) {
    this.obstacle = null;
    try {
      const route = isAnswer(one.body) ? "answers" : "retractions";
      await send("POST", `${this.path}/${route}`, one.body, { key: one.key });
      // A refused answer on the same text must never come back to overwrite this one.
      const replaced = this.refused.filter(
        ({ body, name }) => body.key === one.body.key && name < one.name,
      );
      for (const { name } of [one, ...replaced]) localStorage.removeItem(name);
    } catch (error) {
      if (error.status < 500 && !PASSING.includes(error.status)) this.#mark(one, error.reason);
      else this.obstacle = error;
    }
    return !this.obstacle;
  }

  #mark(one, refusal) {
    localStorage[one.name] = JSON.stringify({ ...one, refusal });
  }
}
