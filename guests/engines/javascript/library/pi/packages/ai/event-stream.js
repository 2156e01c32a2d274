// A queue of events that is read with `for await`, and that ends in a result.

export class EventStream {
  /** @type {any[]} */
  #queue = [];
  #arrival = Promise.withResolvers();
  #outcome = Promise.withResolvers();
  #isLast;
  #resultOf;
  done = false;

  /**
   * @param {(event: any) => boolean} isLast
   * @param {(event: any) => unknown} resultOf
   */
  constructor(isLast, resultOf) {
    this.#isLast = isLast;
    this.#resultOf = resultOf;
  }

  /** @param {unknown} event */
  push(event) {
    if (this.done) return;
    this.#queue.push(event);
    if (this.#isLast(event)) this.end(this.#resultOf(event));
    this.#arrival.resolve(undefined);
  }

  /** @param {unknown} [result] */
  end(result) {
    this.done = true;
    if (result !== undefined) this.#outcome.resolve(result);
    this.#arrival.resolve(undefined);
  }

  async *[Symbol.asyncIterator]() {
    for (;;) {
      while (this.#queue.length > 0) yield this.#queue.shift();
      if (this.done) return;
      await this.#arrival.promise;
      this.#arrival = Promise.withResolvers();
    }
  }

  result() {
    return this.#outcome.promise;
  }
}

export class AssistantMessageEventStream extends EventStream {
  constructor() {
    super(
      (event) => event.type === "done" || event.type === "error",
      (event) => event.message ?? event.error,
    );
  }
}

export function createAssistantMessageEventStream() {
  return new AssistantMessageEventStream();
}
