// What plugins show beside the main composer: widgets, status items and shortcuts.

import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Schemas } from "../api/types";
import { Fold } from "../ui/Fold";
import { isComposing } from "../ui/keys";
import { Nodes } from "./Nodes";
import { usePassage } from "./passages";
import type { Screen } from "./screen";

/** `children` is the composer. Without a screen, there is nothing around it. */
export function AroundComposer(props: { screen?: Screen; children: ComponentChildren }) {
  const { screen, children } = props;
  return (
    <>
      {screen && <Widgets screen={screen} position="above" />}
      {children}
      {screen && <Widgets screen={screen} position="below" />}
      {screen && <StatusLine screen={screen} />}
    </>
  );
}

function Widgets({ screen, position }: { screen: Screen; position: Schemas["WidgetPosition"] }) {
  const passages = usePassage().passages ?? undefined;
  const widgets = screen.widgets.value.filter((widget) => widget.position === position);
  if (widgets.length === 0) return null;
  return (
    <div class="widgets" tabIndex={0}>
      {widgets.map(({ plugin, id, title, children }) => (
        <section key={`${plugin}/${id}`} aria-label={title}>
          <Fold
            class="widget"
            isOpen
            summary={
              <>
                <strong>{title}</strong>
                <span class="drawn-by">{plugin}</span>
              </>
            }
          >
            <div class="view-stack">
              <Nodes nodes={children} owner={{ screen, plugin, passages }} />
            </div>
          </Fold>
        </section>
      ))}
    </div>
  );
}

function StatusLine({ screen }: { screen: Screen }) {
  useEffect(() => followShortcuts(screen), [screen]);
  const [statuses, shortcuts] = [screen.statuses.value, screen.shortcuts.value];
  if (statuses.length + shortcuts.length === 0) return null;
  return (
    <div class="status-line">
      {statuses.map(({ plugin, text, tone }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an item has only its place
        <span key={index} class={`toned ${tone}`} title={`${plugin}: ${text}`}>
          {text}
        </span>
      ))}
      {shortcuts.map(({ plugin, key, label, action }) => (
        <button
          key={key}
          type="button"
          title={plugin}
          onClick={() => screen.tryAct(plugin, { action })}
        >
          <kbd>{`Alt+${key.slice(-1).toUpperCase()}`}</kbd> {label}
        </button>
      ))}
    </div>
  );
}

function followShortcuts(screen: Screen) {
  const onKeyDown = (event: KeyboardEvent) => {
    const { altKey, ctrlKey, metaKey, shiftKey, repeat } = event;
    if (!altKey || ctrlKey || metaKey || shiftKey || isComposing(event)) return;
    // By what the key types, so that a letter which needs Option on a Mac is never taken.
    const pressed = screen.shortcuts
      .peek()
      .find(({ key }) => key === `alt+${event.key.toLowerCase()}`);
    if (!pressed || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (!repeat) void screen.tryAct(pressed.plugin, { action: pressed.action });
  };
  addEventListener("keydown", onKeyDown);
  return () => removeEventListener("keydown", onKeyDown);
}
