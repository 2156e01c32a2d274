import { X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { focusMainComposer } from "../conversation/focus";
import { IconButton } from "../ui/buttons";
import { isComposing, sidewaysStep } from "../ui/keys";
import { t } from "../words";
import { Attention } from "./HeaderActions";
import { Nodes } from "./Nodes";
import type { Passages } from "./passages";
import { panelWidth, Resizer } from "./Resizer";
import type { Owned, Screen } from "./screen";

export function Panels({ screen, passages }: { screen: Screen; passages?: Passages }) {
  const frame = useRef<HTMLElement>(null);
  const open = screen.openPanel.value;
  const summons = screen.summons.value;
  useLayoutEffect(() => {
    const find = (selector: string) => frame.current?.querySelector<HTMLElement>(selector);
    if (summons > 0) (find(".composer textarea, .field input") ?? find("[role=tabpanel]"))?.focus();
  }, [summons]);
  const wasOpen = useRef(false);
  useEffect(() => {
    if (wasOpen.current && !open && document.activeElement === document.body) focusMainComposer();
    wasOpen.current = open !== undefined;
  }, [open]);
  if (!open) return null;

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.defaultPrevented && !isComposing(event)) screen.hide();
  };
  return (
    <aside
      ref={frame}
      class="panels"
      aria-label={open.title}
      style={{ "--width": `${panelWidth.value}px` }}
      onKeyDown={onKeyDown}
    >
      <Resizer />
      <div class="bar">
        <Tabs screen={screen} open={open} />
        <IconButton icon={X} label={t().closePanel} onClick={() => screen.hide()} />
      </div>
      {screen.approvalsOutsidePanels.value.length > 0 && (
        <button type="button" class="waits-behind" onClick={() => screen.hide()}>
          <span class="dot asking" /> {t().waitsBehind}
        </button>
      )}
      <div
        key={`${open.plugin}/${open.id}`}
        class="panel"
        role="tabpanel"
        aria-label={open.title}
        tabIndex={-1}
      >
        <Nodes nodes={open.children} owner={{ screen, plugin: open.plugin, passages }} />
      </div>
    </aside>
  );
}

function Tabs({ screen, open }: { screen: Screen; open: Owned<"panel"> }) {
  const panels = screen.panels.value;
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const step = sidewaysStep(event);
    if (!step) return;
    const index = (panels.indexOf(open) + step + panels.length) % panels.length;
    const tab = event.currentTarget.children[index] as HTMLElement;
    tab.focus();
    tab.click();
  };
  return (
    <div class="tabs" role="tablist" aria-label={t().panels} onKeyDown={onKeyDown}>
      {panels.map((panel) => (
        <button
          key={`${panel.plugin}/${panel.id}`}
          type="button"
          role="tab"
          title={panel.plugin}
          aria-selected={panel === open}
          tabIndex={panel === open ? 0 : -1}
          onClick={() => screen.show(panel.plugin, panel.id)}
        >
          {panel.title}
          <Attention panel={panel} />
        </button>
      ))}
    </div>
  );
}
