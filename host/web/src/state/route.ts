import { signal } from "@preact/signals";
import { adoptToken } from "../api/client";

type Route =
  | { screen: "new"; workspace: string | null }
  | { screen: "session"; id: string }
  | { screen: "plugins" };

export const links = {
  new: (workspace?: string) => (workspace ? `#${new URLSearchParams({ workspace })}` : "#"),
  session: (session: string) => `#${new URLSearchParams({ session })}`,
  plugins: "#plugins",
};

function current(): Route {
  adoptToken();
  const fragment = new URLSearchParams(location.hash.slice(1));
  const id = fragment.get("session");
  if (id) return { screen: "session", id };
  if (fragment.has("plugins")) return { screen: "plugins" };
  return { screen: "new", workspace: fragment.get("workspace") };
}

export const route = signal(current());

export function go(link: string) {
  location.hash = link;
}

export function isOpen(session: string) {
  return route.value.screen === "session" && route.value.id === session;
}

addEventListener("hashchange", () => {
  route.value = current();
});
