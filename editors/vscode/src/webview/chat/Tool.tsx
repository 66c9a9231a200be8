/** Tool calls and subagents. */

import type { JSX } from "preact";
import { revealed } from "../../format";
import type { ItemStatus, TaskStatus, Tool, ToolKind } from "../../protocol.gen";
import { call } from "../host";
import { Counts, Highlighted, Output, Patch } from "../ui/Code";
import { Fold, Icon, IconButton } from "../ui/controls";
import { FileLink } from "../ui/Markdown";
import { useChat } from "./chat";
import type { ItemProps } from "./Row";

const ICONS: Record<ToolKind, string> = {
  read: "eye",
  edit: "edit",
  command: "terminal",
  network: "globe",
  subagent: "hubot",
  internal: "gear",
  other: "tools",
};
const ENDINGS: Partial<Record<ItemStatus, string>> = {
  failed: "Failed",
  denied: "Denied",
  stopped: "Stopped",
  interrupted: "Interrupted",
};

export function Headline({
  kind,
  title,
  status,
}: {
  kind: ToolKind;
  title: string;
  status: ItemStatus | TaskStatus;
}): JSX.Element {
  return (
    <>
      {status === "running" ? <Icon name="loading" label="Running" /> : <Icon name={ICONS[kind]} />}
      <span class="clip" title={title}>
        {revealed(title)}
      </span>
      {ENDINGS[status] && <span class={`tag ${status}`}>{ENDINGS[status]}</span>}
    </>
  );
}

export function ToolRow({ item }: ItemProps): JSX.Element {
  const { tool } = item;
  if (!tool) return <Output text={item.text} />;
  const [path] = tool.paths;
  const lines = (mark: RegExp) =>
    tool.diffs.reduce((sum, { patch }) => sum + (patch.match(mark)?.length ?? 0), 0);
  const hasBody = item.text || tool.command || tool.detail || tool.diffs.length > 0;
  return (
    <Fold
      summary={
        <>
          <Headline kind={tool.kind} title={tool.title} status={item.status} />
          <Counts added={lines(/^\+/gm)} removed={lines(/^-/gm)} />
        </>
      }
      tools={
        path && (
          <span class="on-hover">
            <IconButton icon="go-to-file" label={`Open ${path}`} onClick={() => call("openFile", path)} />
          </span>
        )
      }
    >
      {hasBody && (
        <div class="panel">
          <ToolInput tool={tool} />
          {item.text && <Output text={item.text} follow={item.status === "running"} />}
          {tool.outputBytes !== undefined && (
            <button
              type="button"
              class="link"
              onClick={() => call("openOutput", { itemId: item.id }, tool.title)}
            >
              Open the whole output ({Math.ceil(tool.outputBytes / 1024).toLocaleString()} KB)
            </button>
          )}
        </div>
      )}
    </Fold>
  );
}

/** What a call is asked to do: its command, its arguments or its diffs. */
export function ToolInput({ tool }: { tool: Tool }): JSX.Element {
  const chat = useChat();
  const folder = chat.conversation.peek()?.folder ?? "";
  const shorten = (path: string) =>
    path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length))
      ? path.slice(folder.length + 1)
      : path;
  return (
    <>
      {tool.command && (
        <pre class="wrap">
          <Highlighted text={revealed(tool.command)} language="bash" />
        </pre>
      )}
      {tool.detail && (
        <pre class="wrap muted" tabIndex={0}>
          <code>{revealed(tool.detail)}</code>
        </pre>
      )}
      {tool.diffs.map(({ path, patch }) => (
        <div>
          <div class="path">
            <FileLink path={path}>{revealed(shorten(path))}</FileLink>
          </div>
          <Patch patch={patch} />
        </div>
      ))}
    </>
  );
}

export function SubagentRow({ item }: ItemProps): JSX.Element {
  const chat = useChat();
  return (
    <div class="line">
      <button type="button" class="summary" onClick={() => (chat.detail.value = { subagentId: item.id })}>
        <Headline kind="subagent" title={item.tool?.title ?? "Subagent"} status={item.status} />
        <Icon name="arrow-right" />
      </button>
    </div>
  );
}
