import { signal } from "@preact/signals";
import createClient from "openapi-fetch";
import { stored } from "../state/stored";
import { language, t } from "../words";
import type { paths } from "./schema";
import type { Schemas } from "./types";

export const token = stored("token", "");
export const refusedToken = signal<string | null>(null);

/** Takes the token out of the address, so that it is neither shown nor bookmarked. */
export function adoptToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return;
  token.value = given;
  history.replaceState(null, "", "/");
}

export class Refusal extends Error {
  /** `status` is 0 if the server gave no answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const isNotFound = (error: unknown) => error instanceof Refusal && error.status === 404;
export const explain = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

export const api = createClient<paths>({
  async fetch(request) {
    const sent = token.peek();
    request.headers.set("Authorization", `Bearer ${sent}`);
    request.headers.set("Accept-Language", language.peek());
    const response = await fetch(request).catch(() => {
      throw new Refusal(0, t().unreachable);
    });
    if (response.ok) return response;
    if (response.status === 401) refusedToken.value = sent;
    const body: Schemas["ErrorBody"] | undefined = await response.json().catch(() => undefined);
    throw new Refusal(response.status, body?.error.message ?? response.statusText);
  },
});

/** The body of an answer. A failure has been thrown by then. */
export async function body<T>(answer: Promise<{ data?: T }>) {
  return (await answer).data as T;
}

export const byId = (id: string) => ({ params: { path: { id } } });
