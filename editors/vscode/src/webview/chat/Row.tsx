/** One item of a transcript. */

import { useComputed, type Signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Item } from "../../protocol.gen";
import { call } from "../host";
import { Button, Fold, Icon, Note } from "../ui/controls";
import { Markdown } from "../ui/Markdown";
import { MediaView } from "../ui/Media";
import { AttachmentChip } from "./Attachments";
import { CardView } from "./Card";
import { useChat } from "./chat";
import { SubagentRow, ToolRow } from "./Tool";

export interface ItemProps {
  item: Item;
}

const KINDS: Record<Item["kind"], (props: ItemProps) => JSX.Element> = {
  user: UserMessage,
  reply: ({ item }) => <Markdown text={item.text} media={item.media} growing={item.status === "running"} />,
  thought: Thought,
  tool: ToolRow,
  subagent: SubagentRow,
  image: GeneratedImage,
  card: CardView,
  notice: Notice,
};

export function Row({ item: { value: item } }: { item: Signal<Item> }): JSX.Element {
  const chat = useChat();
  const element = useRef<HTMLDivElement>(null);
  const sought = useComputed(() => chat.sought.value === item.id).value;
  useEffect(() => {
    if (sought) element.current?.scrollIntoView({ block: "center" });
  }, [sought]);

  const Kind = KINDS[item.kind];
  return (
    <div
      ref={element}
      class={`row ${item.kind}${sought ? " sought" : ""}`}
      data-status={item.status}
      onAnimationEnd={() => sought && (chat.sought.value = undefined)}
    >
      <Kind item={item} />
    </div>
  );
}

function UserMessage({ item }: ItemProps): JSX.Element {
  const chat = useChat();
  return (
    <>
      <div class="bubble">
        <span class="unseen">You: </span>
        {item.relayedFrom && (
          <p class="muted small">
            <Icon name="arrow-swap" /> From another chat's agent
          </p>
        )}
        <p class="plain">{item.text}</p>
        <div class="chips">
          {item.attachments?.map((attachment) => (
            <AttachmentChip attachment={attachment} />
          ))}
        </div>
      </div>
      {item.status === "undelivered" && (
        <div class="line small">
          <span class="muted">Not delivered</span>
          <Button onClick={() => chat.request("oar/queue/resend", { itemId: item.id })}>Resend</Button>
        </div>
      )}
    </>
  );
}

function Thought({ item }: ItemProps): JSX.Element {
  const running = item.status === "running";
  return (
    <Fold
      summary={
        <>
          <Icon name={running ? "loading" : "lightbulb"} />
          <span>{running ? "Thinking" : "Thought"}</span>
        </>
      }
    >
      {item.text && <Markdown text={item.text} growing={running} />}
    </Fold>
  );
}

function GeneratedImage({ item }: ItemProps): JSX.Element {
  const chat = useChat();
  const [media] = item.media ?? [];
  if (!media) return <p class="muted">{item.text}</p>;
  const edit = () => {
    chat.draft.attach([{ kind: "file", path: media.path, mimeType: media.mimeType }]);
    chat.focus.value = "composer";
  };
  return (
    <>
      <MediaView media={media} alt={item.text} />
      <div class="buttons">
        <Button onClick={edit}>Edit this image</Button>
        <Button onClick={() => call("saveImage", item.id)}>Save to folder</Button>
      </div>
    </>
  );
}

function Notice({ item }: ItemProps): JSX.Element {
  if (item.notice !== "compaction")
    return <Note tone={item.notice ?? "info"} text={item.text} actions={item.actions} />;
  return (
    <Fold
      class="compaction"
      summary={
        <>
          <Icon name={item.status === "running" ? "loading" : "fold"} />
          <span>{item.text}</span>
        </>
      }
    >
      {item.summary && <Markdown text={item.summary} />}
    </Fold>
  );
}
