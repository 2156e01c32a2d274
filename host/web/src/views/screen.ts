import { computed, effect, signal, untracked } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api, body, Refusal } from "../api/client";
import { isCutOff, onFrame } from "../api/events";
import { ofType } from "../api/lists";
import type { Frame, Interaction, Schemas, Slot, Tagged, ViewNode } from "../api/types";
import { focusMainComposer } from "../conversation/focus";
import { type Draft, draftAt } from "../state/drafts";
import { pendingApprovals } from "../state/host";
import { report, toast } from "../state/notes";
import { go, isOpen, links } from "../state/route";
import { language } from "../words";
import { notifyDesktop } from "./desktop";
import { memoryOf, remember } from "./memory";

export type Owned<Type> = Tagged<Slot, Type> & { plugin: string };

/** The sessions that panels have shown. They can close while their panel is hidden, or gone. */
const embedded = new Map<string, { parent: string; draft: Draft }>();

export function followViews() {
  return onFrame(({ type, data }) => {
    if (type === "view.show") remember(data.session, data.plugin, data.panel, data.state);
    if (type === "view.notify") notifyDesktop(data);
    if (type === "view.compose") {
      draftAt(data.session).compose(data.text, data.replaces);
      if (isOpen(data.session)) focusMainComposer();
    }
    if (type === "session.closed") {
      embedded.get(data.session)?.draft.takeBack(data.undelivered);
      embedded.delete(data.session);
    }
  });
}

export function conversationsIn(nodes: ViewNode[]): Tagged<ViewNode, "conversation">[] {
  return nodes.flatMap((node) => {
    if (node.type === "conversation") return [node];
    return node.type === "row" || node.type === "list" ? conversationsIn(node.children) : [];
  });
}

/** What the plugins show for a session or, without one, on a workspace's new-session page. */
export class Screen {
  /** None until the first render. */
  readonly views = signal<Schemas["RenderedView"][] | null>(null);
  readonly panels = this.slots("panel");
  readonly headerActions = this.slots("header-action");
  readonly selectionActions = this.slots("selection-action");
  readonly marks = this.slots("text-mark");
  readonly statuses = this.slots("status");
  readonly widgets = this.slots("widget");
  readonly shortcuts = this.slots("shortcut");
  readonly openPanel = computed(() => {
    const { panel } = memoryOf(this.scope).value;
    return this.panels.value.find((it) => it.plugin === panel?.plugin && it.id === panel.id);
  });
  /** Those of the session itself, and of its forks that no panel shows. */
  readonly approvalsOutsidePanels = computed(() => {
    if (!this.views.value) return [];
    const shown = conversationsIn(this.panels.value.flatMap((panel) => panel.children));
    return pendingApprovals.value.filter(
      ({ root, session }) =>
        root === this.place.session && !shown.some((it) => it.session === session),
    );
  });
  /** Counts the times that the user has asked for a panel, which then takes the focus. */
  readonly summons = signal(0);
  private rendering: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;

  constructor(readonly place: { session?: string; workspace?: string }) {}

  /** Starts the keys of all that the browser stores for this screen. */
  get scope() {
    return this.place.session ?? "new";
  }

  follow() {
    const stopFrames = onFrame((frame) => {
      if (this.isOutdatedBy(frame)) void this.render();
    });
    const stopEffect = effect(() => {
      if (language.value && !isCutOff.value) untracked(() => void this.render());
    });
    return () => {
      stopFrames();
      stopEffect();
    };
  }

  show(plugin: string, panel: string) {
    remember(this.scope, plugin, panel);
  }

  summon(plugin: string, panel: string) {
    this.show(plugin, panel);
    this.summons.value++;
  }

  hide() {
    const memory = memoryOf(this.scope);
    memory.value = { ...memory.peek(), panel: null };
  }

  /** The open panel goes on in the session that this page has made. */
  handOverTo(session: string) {
    const open = this.openPanel.peek();
    if (open && !memoryOf(session).peek().panel) remember(session, open.plugin, open.id);
    this.hide();
  }

  draftOf(plugin: string, name: string) {
    return draftAt(`${this.scope}:${plugin}:${name}`);
  }

  async act(plugin: string, interaction: Interaction) {
    const reaction = await body(
      api.POST("/api/views/{plugin}/act", {
        params: { path: { plugin } },
        body: { screen: { ...this.described(), draft: draftAt(this.scope).text }, interaction },
      }),
    ).catch((error) => {
      void this.render();
      throw error;
    });
    remember(this.scope, plugin, null, reaction.state);
    await this.render();
    if (reaction.showPanel) this.summon(plugin, reaction.showPanel);
    if (reaction.toast) toast({ level: "info", text: reaction.toast, source: plugin });
    if (reaction.openSession) go(links.session(reaction.openSession));
  }

  /** For a control that has no place to show a failure. */
  tryAct(plugin: string, interaction: Interaction) {
    return this.act(plugin, interaction).catch((error) => report(error, plugin));
  }

  private slots<Type extends Slot["type"]>(type: Type) {
    return computed(() =>
      (this.views.value ?? []).flatMap(({ plugin, slots }) =>
        ofType(slots, type).map((slot): Owned<Type> => ({ ...slot, plugin })),
      ),
    );
  }

  private described() {
    return { ...this.place, states: memoryOf(this.scope).peek().states };
  }

  private isOutdatedBy({ type, data }: Frame) {
    switch (type) {
      case "view.stale":
      case "host.plugins":
      case "host.reset":
        return true;
      case "view.show":
        return data.session === this.place.session;
      case "session.changed":
        // What is always in view may tell of the session's turns or settings.
        if (data.id === this.place.session) {
          return this.statuses.peek().length + this.widgets.peek().length > 0;
        }
        return Boolean(data.owner) && data.parent === this.place.session;
      case "session.turn-started":
      case "session.turn-ended":
        return embedded.get(data.session)?.parent === this.scope;
      default:
        return false;
    }
  }

  /** One request at a time, so that the newest tree wins. Those that wait share the next. */
  private render() {
    this.next ??= this.rendering.then(() => {
      this.next = undefined;
      this.rendering = this.read().catch((error) => {
        if (!isExplainedElsewhere(error)) report(error);
      });
      return this.rendering;
    });
    return this.next;
  }

  private async read() {
    if (!this.place.session && !this.place.workspace) return;
    const { views } = await body(api.POST("/api/views", { body: this.described() }));
    this.views.value = views;
    for (const { plugin, children } of this.panels.peek()) {
      for (const { session, draft } of conversationsIn(children)) {
        if (!session) continue;
        embedded.set(session, { parent: this.scope, draft: this.draftOf(plugin, draft) });
      }
    }
  }
}

/** No server, no sign-in, or a session or folder that is gone. */
const isExplainedElsewhere = (error: unknown) =>
  error instanceof Refusal && [0, 401, 404].includes(error.status);

export function useScreen({ session, workspace }: Screen["place"]) {
  const screen = useMemo(() => new Screen({ session, workspace }), [session, workspace]);
  useEffect(() => screen.follow(), [screen]);
  return screen;
}
