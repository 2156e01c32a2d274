import { X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { awaitsApproval } from "../state/host";
import { stored } from "../state/stored";
import { IconButton } from "../ui/buttons";
import { focusComposer, isComposing } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { t } from "../words";
import { Nodes } from "./Nodes";
import type { Passages } from "./passages";
import { conversationsIn, type Owned, type Screen } from "./screen";

const WIDTH = { least: 320, usual: 420, most: 900, step: 24 };
const ARROWS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

const width = stored("panel-width", WIDTH.usual);

function Attention({ panel }: { panel?: Owned<"panel"> }) {
  const asks = conversationsIn(panel?.children ?? []).some((it) => awaitsApproval(it.session));
  return asks ? <span class="dot asking" role="img" aria-label={t().needsApproval} /> : null;
}

/** Buttons in a session's header, and chips on the new-session page. */
export function HeaderActions({ screen }: { screen: Screen }) {
  return (
    <>
      {screen.headerActions.value.map(({ plugin, label, panel: id, badge }) => {
        const panel = screen.panels.value.find((it) => it.plugin === plugin && it.id === id);
        const isOpen = panel !== undefined && panel === screen.openPanel.value;
        return (
          <button
            key={`${plugin}/${id}`}
            type="button"
            class="chip"
            title={plugin}
            aria-expanded={isOpen}
            onClick={() => (isOpen ? screen.hide() : screen.summon(plugin, id))}
          >
            <span>{label}</span>
            {badge && <span class="count">{badge}</span>}
            <Attention panel={panel} />
          </button>
        );
      })}
    </>
  );
}

export function ViewErrors({ screen }: { screen: Screen }) {
  return (
    <div class="view-errors">
      {screen.views.value.map(({ plugin, error }) => (
        <Problem key={plugin} source={plugin} text={error} />
      ))}
    </div>
  );
}

export function Panels({ screen, passages }: { screen: Screen; passages?: Passages }) {
  const aside = useRef<HTMLElement>(null);
  const open = screen.openPanel.value;
  const summons = screen.summons.value;
  useLayoutEffect(() => {
    const find = (selector: string) => aside.current?.querySelector<HTMLElement>(selector);
    if (summons > 0) (find(".composer textarea, .field input") ?? find("[role=tabpanel]"))?.focus();
  }, [summons]);
  const wasOpen = useRef(false);
  useEffect(() => {
    if (wasOpen.current && !open && document.activeElement === document.body) focusComposer();
    wasOpen.current = open !== undefined;
  }, [open]);
  if (!open) return null;

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.defaultPrevented && !isComposing(event)) screen.hide();
  };
  return (
    <aside
      ref={aside}
      class="panels"
      aria-label={open.title}
      style={{ "--width": `${width.value}px` }}
      onKeyDown={onKeyDown}
    >
      <Resizer />
      <div class="bar">
        <Tabs screen={screen} open={open} />
        <IconButton icon={X} label={t().closePanel} onClick={() => screen.hide()} />
      </div>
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
    const step = ARROWS[event.key];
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

function Resizer() {
  const resize = (pixels: number) => {
    width.value = Math.round(Math.min(Math.max(pixels, WIDTH.least), WIDTH.most));
  };
  return (
    <hr
      class="resizer"
      tabIndex={0}
      aria-label={t().resizePanel}
      aria-orientation="vertical"
      aria-valuenow={width.value}
      aria-valuemin={WIDTH.least}
      aria-valuemax={WIDTH.most}
      onKeyDown={({ key }) => resize(width.value - (ARROWS[key] ?? 0) * WIDTH.step)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(innerWidth - clientX);
      }}
    />
  );
}
