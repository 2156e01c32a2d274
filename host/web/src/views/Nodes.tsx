import type { Schemas, ViewNode } from "../api/types";
import { Conversation } from "../conversation/Conversation";
import { SessionSettings } from "../conversation/Settings";
import { CodeBlock } from "../markdown/CodeBlock";
import { Markdown } from "../markdown/Markdown";
import { useLiveSession } from "../state/live-session";
import { report, toast } from "../state/notes";
import { isSlashCommand, type Outgoing, send } from "../state/sending";
import { Diff, linesOf } from "../ui/Diff";
import { Dialog, showDialog } from "../ui/dialogs";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { Form } from "./Form";
import type { Passages } from "./passages";
import { Lines, Progress, Select, Table } from "./RichNodes";
import type { Screen } from "./screen";

/** Whose nodes they are, and where. */
export interface Owner {
  screen: Screen;
  plugin: string;
  passages?: Passages;
}

export function Nodes({ nodes, owner }: { nodes: ViewNode[]; owner: Owner }) {
  // Keyed by kind and count, so that a form or a composer outlasts changes around it. A node's
  // action is part of its kind, so that the focus never passes to one that does something else.
  const counts = new Map<string, number>();
  const keyOf = (node: ViewNode) => {
    const kind =
      "action" in node
        ? JSON.stringify([node.type, node.action.name, node.action.target])
        : node.type;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return `${kind}-${counts.get(kind)}`;
  };
  return (
    <>
      {nodes.map((node) => (
        <Node key={keyOf(node)} node={node} owner={owner} />
      ))}
    </>
  );
}

function Node({ node, owner }: { node: ViewNode; owner: Owner }) {
  switch (node.type) {
    case "text":
      return <p class={`view-text plain toned ${node.tone}`}>{node.text}</p>;
    case "markdown":
      return <Markdown text={node.text} />;
    case "badge":
      return <span class={`badge ${node.tone}`}>{node.text}</span>;
    case "quote":
      return (
        <button
          type="button"
          class="view-quote"
          title={t().goToPassage}
          onClick={() => owner.passages?.seek(node.anchor).catch(report)}
        >
          <span>{node.anchor.exact}</span>
        </button>
      );
    case "button":
      return <Button button={node} owner={owner} />;
    case "row":
    case "list":
      return (
        <div class={`view-${node.type}`}>
          <Nodes nodes={node.children} owner={owner} />
        </div>
      );
    case "form":
      return <Form form={node} owner={owner} />;
    case "conversation":
      return <Embedded conversation={node} owner={owner} />;
    case "table":
      return <Table table={node} />;
    case "diff":
      return (
        <div class="view-diff">
          <Diff lines={linesOf(node.text)} />
        </div>
      );
    case "code":
      return <CodeBlock code={node.text} language={node.language ?? undefined} />;
    case "progress":
      return <Progress progress={node} />;
    case "select":
      return <Select select={node} owner={owner} />;
    case "lines":
      return <Lines lines={node.lines} />;
    default:
      return null;
  }
}

function Button({ button, owner }: { button: Schemas["Button"]; owner: Owner }) {
  const { label, action, tone, confirm } = button;
  const { screen, plugin } = owner;
  const task = useTask();
  const press = async ({ currentTarget }: { currentTarget: HTMLElement }) => {
    if (!confirm) {
      const panel = currentTarget.closest<HTMLElement>("[role=tabpanel]");
      await task.run(() => screen.tryAct(plugin, { action }));
      // A button that has gone has taken the focus with it.
      if (document.activeElement === document.body) panel?.focus();
      return;
    }
    showDialog(
      <Dialog
        title={confirm}
        submit={label}
        isDanger={tone === "danger"}
        onSubmit={() => screen.act(plugin, { action })}
      />,
    );
  };
  return (
    <button type="button" class={`button ${tone}`} aria-busy={task.isBusy} onClick={press}>
      <span>{label}</span>
    </button>
  );
}

function Embedded({
  conversation,
  owner,
}: {
  conversation: Schemas["Conversation"];
  owner: Owner;
}) {
  const { screen, plugin } = owner;
  const session = useLiveSession(conversation.session);
  const ask = (outgoing: Outgoing) => {
    const main = screen.place.session;
    if (main && isSlashCommand(outgoing.text)) return send(main, outgoing, { show: toast });
    const message = { text: outgoing.text, steer: outgoing.mode === "steer" };
    return screen.act(plugin, { action: conversation.send, message });
  };
  return (
    <Conversation
      session={session}
      draft={screen.draftOf(plugin, conversation.draft)}
      scope={screen.scope}
      placeholder={conversation.placeholder}
      send={ask}
    >
      {conversation.modelPicker && session && <SessionSettings session={session} modelOnly />}
    </Conversation>
  );
}
