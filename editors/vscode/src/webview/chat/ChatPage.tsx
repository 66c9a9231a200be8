import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { status } from "../host";
import { Icon, Note } from "../ui/controls";
import { attachTransfer, holdsFiles } from "./Attachments";
import { ChatContext, useChat, type Chat } from "./chat";
import { Composer } from "./Composer";
import { DetailView } from "./Detail";
import { Queue, Tasks, Todos } from "./Dock";
import { useFocusRescue } from "./focus";
import { Log } from "./Log";

export function ChatPage({ chat }: { chat: Chat }): JSX.Element {
  const [dropping, setDropping] = useState(false);
  const loaded = useComputed(() => Boolean(chat.conversation.value)).value;
  const problem = !status.value.problem && chat.problem.value;
  useFocusRescue(chat);

  const hover = (event: DragEvent) => {
    if (!holdsFiles(event.dataTransfer)) return;
    event.preventDefault();
    setDropping(true);
  };
  const drop = async (event: DragEvent) => {
    setDropping(false);
    if (!event.dataTransfer || !holdsFiles(event.dataTransfer)) return;
    event.preventDefault();
    await attachTransfer(chat, event.dataTransfer);
  };

  return (
    <ChatContext.Provider value={chat}>
      <main
        class={dropping ? "chat dropping" : "chat"}
        onDragEnter={hover}
        onDragOver={hover}
        onDragLeave={() => setDropping(false)}
        onDrop={drop}
      >
        {problem && <Note tone="error" text={problem} />}
        <div class="stage">
          {loaded ? (
            <Log />
          ) : (
            !problem &&
            !status.value.problem && (
              <div class="blank muted">
                <Icon name="loading" label="Loading" />
              </div>
            )
          )}
          {chat.detail.value && (
            <DetailView key={JSON.stringify(chat.detail.value)} detail={chat.detail.value} />
          )}
        </div>
        <div class="dock column">
          <div class="trays">
            <Todos />
            <Tasks />
            <Queue />
          </div>
          <Composer />
        </div>
        <Announcer />
      </main>
    </ChatContext.Provider>
  );
}

/** Tells a screen reader what matters, rather than each chunk of a reply. */
function Announcer(): JSX.Element {
  const chat = useChat();
  const turn = chat.turns.value.at(-1);
  const [card] = chat.where((item) => item.status === "pending");
  const [opened] = useState(Date.now);

  let news = "";
  if (card) news = `Needs you: ${card.card?.title}`;
  else if (turn?.status === "running") news = "Working";
  else if (turn && (turn.endedAt ?? 0) > opened) {
    const words = turn.failure?.message ?? chat.replies(turn.id).at(-1)?.text.slice(0, 1000);
    news = `Turn ${turn.status}. ${words ?? ""}`;
  }
  return (
    <div class="unseen" role="status">
      {news}
    </div>
  );
}
