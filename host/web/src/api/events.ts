import { batch, signal } from "@preact/signals";
import { api, body, token } from "./client";
import type { Frame, Schemas } from "./types";

const RETRY_MS = 1000;
/** Chunks that come within this time are drawn together. */
const CHUNK_MS = 33;
const CHUNKS = new Set(["session.text", "session.thinking", "session.tool-output"]);

/** Set once the page has its place in the stream, and may start to read state. */
export const info = signal<Schemas["Info"] | null>(null);
export const isCutOff = signal(false);

const listeners = new Set<(frame: Frame) => void>();
let position: { stream: string; seq: number } | undefined;
let arrived: Frame[] = [];
let flushTimer: number | undefined;

export function onFrame(listener: (frame: Frame) => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Follows the stream from where the page left it, until the returned function is called. */
export function connect() {
  let socket: WebSocket | undefined;
  let isStopped = false;
  const retry = () => {
    if (isStopped) return;
    isCutOff.value = true;
    setTimeout(open, RETRY_MS);
  };
  const open = async () => {
    // Asked each time, since a WebSocket does not say why it was refused.
    const now = await body(api.GET("/api/info")).catch(retry);
    if (!now || isStopped) return;
    position ??= { stream: now.stream, seq: now.seq };
    info.value = now;
    const query = { token: token.peek(), stream: position.stream, seq: `${position.seq}` };
    socket = new WebSocket(`ws://${location.host}/api/events?${new URLSearchParams(query)}`);
    socket.onopen = () => {
      isCutOff.value = false;
    };
    socket.onmessage = (event) => receive(JSON.parse(event.data));
    socket.onclose = retry;
  };
  void open();
  return () => {
    isStopped = true;
    socket?.close();
  };
}

function receive(frame: Frame) {
  if (!position) return;
  if (frame.type === "host.reset") position.stream = frame.data.stream;
  else if (frame.seq <= position.seq) return;
  position.seq = frame.seq;
  arrived.push(frame);
  if (CHUNKS.has(frame.type)) flushTimer ??= window.setTimeout(flush, CHUNK_MS);
  else flush();
}

function flush() {
  clearTimeout(flushTimer);
  flushTimer = undefined;
  const frames = arrived;
  arrived = [];
  batch(() => {
    for (const frame of frames) for (const listener of listeners) listener(frame);
  });
}
