import { effect, signal, untracked } from "@preact/signals";
import { isCutOff, onFrame } from "./events";
import type { Frame } from "./types";

/**
 * Server state that is read once and kept current by frames, with no gap and no repeat. A state
 * without a `seq` gets every frame since it was asked for, so `apply` must bear a replay.
 */
export class Mirror<State extends object> {
  readonly state = signal<State | null>(null);
  readonly error = signal<unknown>(null);
  /** The frames that come while the state is read. */
  private held: Frame[] | null = null;
  private seq = 0;

  constructor(
    private readonly read: () => Promise<State>,
    private readonly apply: (state: State, frame: Frame) => State = (state) => state,
  ) {}

  /** Lasts until the returned function is called. */
  follow() {
    void this.load();
    const stopFrames = onFrame((frame) => {
      if (frame.type === "host.reset") void this.load();
      else this.take(frame);
    });
    const stopRetries = effect(() => {
      if (!isCutOff.value && this.error.peek()) untracked(() => void this.load());
    });
    return () => {
      stopFrames();
      stopRetries();
    };
  }

  async load() {
    const held: Frame[] = [];
    this.held = held;
    try {
      const state = await this.read();
      if (this.held !== held) return;
      this.held = null;
      this.seq = "seq" in state ? Number(state.seq) : 0;
      this.error.value = null;
      this.state.value = state;
      for (const frame of held) this.take(frame);
    } catch (error) {
      if (this.held !== held) return;
      this.held = null;
      this.error.value = error;
    }
  }

  change(change: (state: State) => State) {
    const state = this.state.peek();
    if (state) this.state.value = change(state);
  }

  private take(frame: Frame) {
    if (this.held) this.held.push(frame);
    else if (frame.seq > this.seq) this.change((state) => this.apply(state, frame));
  }
}
