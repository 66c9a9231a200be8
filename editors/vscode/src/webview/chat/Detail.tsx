/** A subagent's record or a shell's console, over the transcript. */

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Task } from "../../protocol.gen";
import { call, status } from "../host";
import { Output } from "../ui/Code";
import { IconButton, Note } from "../ui/controls";
import { giveKeyboard } from "../ui/keyboard";
import { Markdown } from "../ui/Markdown";
import { useChat, type Detail } from "./chat";
import { StopTask, TaskHeadline } from "./Dock";
import { Row } from "./Row";
import { Headline } from "./Tool";

const CONSOLE_TAIL = 100_000;
const POLL_MS = 500;

export function DetailView({ detail }: { detail: Detail }): JSX.Element {
  const chat = useChat();
  const element = useRef<HTMLElement>(null);
  const isShell = "taskId" in detail;
  const task = chat.tasks.value.find(({ id, itemId }) =>
    isShell ? id === detail.taskId : itemId === detail.subagentId,
  );
  const [item] = chat.where(({ id }) => !isShell && id === detail.subagentId);
  const close = () => (chat.detail.value = undefined);

  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    giveKeyboard(element.current);
    return () =>
      void requestAnimationFrame(() => document.activeElement === document.body && giveKeyboard(opener));
  }, []);

  return (
    <section
      ref={element}
      class="detail"
      aria-label={isShell ? "Console" : "Subagent"}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <header class="line">
        <IconButton icon="arrow-left" label="Back to the Chat" onClick={close} />
        <div class="summary">
          {task ? (
            <TaskHeadline task={task} />
          ) : (
            item && <Headline kind="subagent" title={item.tool?.title ?? "Subagent"} status={item.status} />
          )}
        </div>
        {isShell && task && (
          <IconButton
            icon="go-to-file"
            label="Open the Whole Output"
            onClick={() => call("openOutput", detail, task.title)}
          />
        )}
        {task && <StopTask task={task} />}
      </header>
      {chat.conversation.value?.state === "needsYou" && (
        <Note tone="warning" text="A card is waiting for you in the chat." />
      )}
      {isShell ? task && <Console task={task} /> : <Record subagentId={detail.subagentId} />}
    </section>
  );
}

function Record({ subagentId }: { subagentId: string }): JSX.Element {
  const chat = useChat();
  useEffect(() => void chat.loadBackTo(subagentId), []);
  const own = chat.items.value.filter((item) => item.peek().parentId === subagentId);
  const subagent = chat.find(subagentId);
  const hasAnswered = own.at(-1)?.peek().kind === "reply";
  return (
    <div class="log" tabIndex={0}>
      <div class="rows column">
        {subagent?.tool?.detail && (
          <div class="row user">
            <p class="bubble plain">{subagent.tool.detail}</p>
          </div>
        )}
        {own.map((item) => (
          <Row key={item.peek().id} item={item} />
        ))}
        {subagent?.text && !hasAnswered && (
          <div class="row reply">
            <Markdown text={subagent.text} />
          </div>
        )}
      </div>
    </div>
  );
}

/** Follows the end of the output. */
function Console({ task }: { task: Task }): JSX.Element {
  const chat = useChat();
  const [text, setText] = useState("");
  const offset = useRef(0);
  useEffect(() => {
    let open = true;
    const follow = async () => {
      while (open) {
        const page = await chat.request("oar/task/output", { taskId: task.id, offset: offset.current });
        if (!open) return;
        const more = page.nextOffset > offset.current && page.nextOffset < page.totalBytes;
        offset.current = Math.max(page.nextOffset, page.totalBytes - CONSOLE_TAIL);
        const skipped = offset.current > page.nextOffset;
        setText((shown) => (skipped ? "…" : (shown + page.text).slice(-CONSOLE_TAIL)));
        if (more) continue;
        if (task.status !== "running") return;
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    };
    void follow();
    return () => void (open = false);
  }, [task.status, status.value.starts]);
  return text ? (
    <Output text={text} follow />
  ) : (
    <p class="blank muted">No output{task.status === "running" && " yet"}.</p>
  );
}
