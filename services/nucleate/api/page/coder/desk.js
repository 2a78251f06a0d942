// What a coder has before them: the texts that are loaded ahead, and the answers to the first.

import { get, post, send } from "../service.js";
import { isAnswer, Outbox } from "./outbox.js";

const AHEAD = 6; // texts that are loaded before they are needed

export class Desk {
  queue = [];
  answers = [];
  comment = "";
  left = 0;
  unreachable = false;
  problem = null;
  codebook = null;
  #done = [];
  #answered = new Set();
  #refilling = null;
  #askedAgain = false;
  #isLookingBack = false;

  constructor(path, me, onChange) {
    Object.assign(this, { path, onChange });
    this.outbox = new Outbox(path, me, onChange);
    for (const { body } of this.outbox.all) this.#note(body);
  }

  get position() {
    return this.codebook.concepts.findIndex((_, k) => !this.answers[k]);
  }

  tick() {
    this.outbox.flush();
    if (this.unreachable || !this.queue.length) this.refill();
  }

  refill() {
    this.#askedAgain = Boolean(this.#refilling);
    this.#refilling ??= this.#fetch().finally(() => {
      this.#refilling = null;
      this.onChange();
      if (this.#askedAgain) this.refill();
    });
  }

  async #fetch() {
    try {
      const size = Math.min(200, AHEAD + this.outbox.all.length);
      const { codebook, items, left } = await post(`${this.path}/assignments/next`, { size });
      const isRevised = this.codebook && codebook.version !== this.codebook.version;
      if (isRevised) this.problem = new Error("The codebook has changed. Please read it again.");
      else if (this.problem?.status) this.problem = null;
      // The text in view stays. Of the others, those go that the lead has taken back.
      const kept = this.queue.filter((item, k) => k === 0 || item.isUndone);
      const isNew = ({ key }) => !this.#answered.has(key) && !kept.some((one) => one.key === key);
      const queue = [...kept, ...items.filter(isNew)];
      Object.assign(this, { codebook, left, unreachable: false, queue });
      if (isRevised || !kept.length) this.#start();
    } catch (error) {
      this.unreachable = !error.status;
      if (error.status) this.problem = error;
    }
  }

  // The texts that were loaded ahead become free for the other coders.
  async leave() {
    this.#askedAgain = false;
    await Promise.all([this.#refilling, this.outbox.flush()]);
    this.release();
  }

  release() {
    // Without a connection they become free when their time is up.
    send("POST", `${this.path}/assignments/release`, undefined, { keepalive: true }).catch(
      () => {},
    );
  }

  // Another tab of this coder has answered an item, or taken its answer back.
  onStorage({ key, newValue }) {
    if (!newValue || !key.startsWith(this.outbox.prefix)) return;
    const [shown] = this.queue;
    this.#note(JSON.parse(newValue).body);
    this.queue = this.queue.filter((item) => !this.#answered.has(item.key));
    if (this.queue[0] !== shown) this.#start();
    this.refill();
  }

  answer(k, answer) {
    this.answers[k] = answer;
    if (this.position < 0 || (this.codebook.exclusive && answer === "yes")) this.restAreNo();
    else this.onChange();
  }

  restAreNo() {
    const given = this.codebook.concepts.map(({ name }, k) => [name, this.answers[k] ?? "no"]);
    this.hand({ answers: Object.fromEntries(given) });
  }

  hand(said) {
    const [item] = this.queue;
    const seconds = Math.min(1e6, Math.round(performance.now() - this.since) / 1000);
    const about = {
      comment: this.comment || null,
      seconds,
      codebook_version: this.codebook.version,
    };
    this.#post({ key: item.key, ...said, ...about }, item);
    this.#done.push({ ...this.queue.shift(), comment: this.comment });
    this.problem = null;
    this.#start();
    this.refill();
  }

  async undo() {
    if (this.answers.length) return this.#start(this.comment);
    const item = this.#done.pop() ?? (await this.#lookBack());
    if (!item) return;
    this.#post({ key: item.key }, item);
    this.queue.unshift({ ...item, isUndone: true });
    this.#start(item.comment ?? "");
  }

  // The latest answer from before this view was opened.
  async #lookBack() {
    if (this.#isLookingBack) return null;
    this.#isLookingBack = true;
    try {
      await this.outbox.flush();
      if (this.outbox.obstacle) throw this.outbox.obstacle;
      const [latest] = (await get(`${this.path}/answers?limit=1`)).items;
      return this.#done.length ? null : latest;
    } catch (error) {
      this.problem = error;
      this.onChange();
    } finally {
      this.#isLookingBack = false;
    }
  }

  #post(body, item) {
    this.outbox.add(body, item.text);
    this.#note(body);
  }

  #note(body) {
    if (isAnswer(body)) this.#answered.add(body.key);
    else this.#answered.delete(body.key);
  }

  #start(comment = "") {
    Object.assign(this, { answers: [], comment, since: performance.now() });
    this.onChange();
  }
}
