/** What sits above the composer: the agent's to-do list, its background tasks and the waiting messages. */

import { useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { QueueEdit } from "../../bridge";
import { count } from "../../format";
import type { Item, Task, Todo } from "../../protocol.gen";
import { Button, Fold, Icon, IconButton } from "../ui/controls";
import { giveKeyboard } from "../ui/keyboard";
import { isComposing, onEnter } from "../ui/keys";
import { useChat } from "./chat";
import { Headline } from "./Tool";

const TODO_ICONS: Record<Todo["status"], string> = {
  pending: "circle-large",
  running: "record",
  completed: "pass-filled",
};

export function Todos(): JSX.Element | null {
  const todos = useChat().conversation.value?.todos ?? [];
  if (!todos.length) return null;
  const done = todos.filter(({ status }) => status === "completed").length;
  const current = todos.find(({ status }) => status === "running");
  return (
    <Fold
      class="tray todos"
      summary={
        <>
          <Icon name="checklist" />
          <span class="fixed">
            {done} of {todos.length} done
          </span>
          <span class="clip muted">{current?.text}</span>
        </>
      }
    >
      <ul>
        {todos.map(({ text, status }) => (
          <li class={status}>
            <Icon name={TODO_ICONS[status]} label={status} />
            <span>{text}</span>
          </li>
        ))}
      </ul>
    </Fold>
  );
}

export function Tasks(): JSX.Element | null {
  const chat = useChat();
  const tasks = chat.tasks.value;
  if (!tasks.length) return null;
  const running = tasks.filter(({ status }) => status === "running").length;
  const open = ({ kind, id, itemId }: Task) =>
    (chat.detail.value = kind === "subagent" && itemId ? { subagentId: itemId } : { taskId: id });
  return (
    <Fold
      class="tray tasks"
      open={running > 0}
      summary={
        <>
          <Icon name="server-process" />
          <span>{count(tasks.length, "task")}</span>
          {running > 0 && <span class="muted">{running} running</span>}
        </>
      }
    >
      {tasks.map((task) => (
        <div key={task.id} class="line">
          <button type="button" class="summary" onClick={() => open(task)}>
            <TaskHeadline task={task} />
          </button>
          <StopTask task={task} />
        </div>
      ))}
    </Fold>
  );
}

export function TaskHeadline({ task }: { task: Task }): JSX.Element {
  return (
    <Headline kind={task.kind === "shell" ? "command" : "subagent"} title={task.title} status={task.status} />
  );
}

export function StopTask({ task }: { task: Task }): JSX.Element | null {
  const chat = useChat();
  const stoppable = task.kind === "shell" || chat.conversation.value?.capabilities.stopSubagent;
  if (task.status !== "running" || !stoppable) return null;
  return (
    <IconButton
      icon="debug-stop"
      label={`Stop ${task.title}`}
      onClick={() => chat.request("oar/task/stop", { taskId: task.id })}
    />
  );
}

export function Queue(): JSX.Element | null {
  const chat = useChat();
  const queued = () => chat.where(({ status }) => status === "queued");
  useSignalEffect(() => chat.conversation.value && chat.draft.rescueEdits(queued()));
  const waiting = queued();
  if (!waiting.length) return null;
  const held = chat.conversation.value?.queueHeld;
  return (
    <Fold
      class="tray queue"
      open
      summary={
        <>
          <Icon name={held ? "debug-pause" : "list-ordered"} />
          <span>
            {waiting.length} {held ? "on hold" : "queued"}
          </span>
        </>
      }
      tools={
        held && (
          <Button primary onClick={() => chat.request("oar/queue/resume", {})}>
            Resume
          </Button>
        )
      }
    >
      {waiting.map((item, index) => (
        <Waiting key={item.id} item={item} index={index} last={index === waiting.length - 1} />
      ))}
    </Fold>
  );
}

function Waiting({ item, index, last }: { item: Item; index: number; last: boolean }): JSX.Element {
  const chat = useChat();
  const itemId = item.id;
  const edit = chat.draft.edits.value.find((each) => each.itemId === itemId);
  if (edit) return <Editing edit={edit} />;
  return (
    <div class="line waiting">
      <span class="grow clip" title={item.text}>
        {item.text}
      </span>
      {Boolean(item.attachments?.length) && <Icon name="attach" label="With attachments" />}
      <IconButton
        icon="arrow-up"
        label="Move Up"
        disabled={index === 0}
        onClick={() => chat.request("oar/queue/move", { itemId, index: index - 1 })}
      />
      <IconButton
        icon="arrow-down"
        label="Move Down"
        disabled={last}
        onClick={() => chat.request("oar/queue/move", { itemId, index: index + 1 })}
      />
      <IconButton
        icon="edit"
        label="Edit Message"
        onClick={() => chat.draft.reword(itemId, { original: item.text, wording: item.text })}
      />
      <IconButton
        icon="close"
        label="Cancel Message"
        onClick={() => chat.request("oar/queue/cancel", { itemId })}
      />
    </div>
  );
}

function Editing({ edit }: { edit: QueueEdit }): JSX.Element {
  const chat = useChat();
  const { itemId, original, wording } = edit;
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => giveKeyboard(field.current), []);
  const finish = () => chat.draft.reword(itemId);
  const save = () => chat.request("oar/queue/edit", { itemId, text: field.current!.value }).then(finish);
  const keyDown = (event: KeyboardEvent) =>
    event.key === "Escape" && !isComposing(event) ? finish() : onEnter(save)(event);
  return (
    <div class="line">
      <textarea
        ref={field}
        aria-label="Waiting message"
        rows={1}
        value={wording}
        onInput={(event) => chat.draft.reword(itemId, { original, wording: event.currentTarget.value })}
        onKeyDown={keyDown}
      />
      <IconButton icon="check" label="Save Message" onClick={save} />
    </div>
  );
}
