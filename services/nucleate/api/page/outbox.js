// A coder's answers on their way to the server. Each stays on this device until the server has it,
// and is sent under one key however often that takes, so it is neither lost nor doubled.

import { send } from "./service.js";

export class Outbox {
  offline = false;
  #sending = false;

  constructor(path, account, { onChange, onRefusal }) {
    Object.assign(this, { path, prefix: `outbox ${account.id} ${path} `, onChange, onRefusal });
  }

  // One entry for each answer, so that two tabs cannot overwrite each other's.
  get waiting() {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    return names.sort().map((name) => ({ name, ...JSON.parse(localStorage[name]) }));
  }

  add(body) {
    const key = crypto.randomUUID();
    localStorage[`${this.prefix}${Date.now()} ${key}`] = JSON.stringify({ key, body });
    this.flush();
  }

  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    for (let next; (next = this.waiting[0]); ) {
      try {
        await send("POST", `${this.path}/answers`, next.body, next.key);
      } catch (error) {
        this.offline = ![404, 409, 422].includes(error.status);
        if (error.status && error.status < 500) this.onRefusal(error);
        if (this.offline) break;
      }
      localStorage.removeItem(next.name);
      this.offline = false;
      this.onChange();
    }
    this.#sending = false;
    this.onChange();
  }
}
