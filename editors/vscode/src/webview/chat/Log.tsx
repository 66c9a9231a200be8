/** The scrolling transcript. Its box is laid out from the bottom, so it follows new text and takes older pages in place. */

import { useComputed, useSignalEffect, type Signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Item, Turn } from "../../protocol.gen";
import { Button, IconButton } from "../ui/controls";
import { useChat } from "./chat";
import { Row } from "./Row";
import { TurnEnd } from "./TurnEnd";
import { Welcome } from "./Welcome";

const AWAY_PIXELS = 120;

export function Log(): JSX.Element {
  const chat = useChat();
  const box = useRef<HTMLDivElement>(null);
  const [away, setAway] = useState(false);
  const started = useComputed(() => chat.conversation.value?.started).value;
  const toEnd = () => box.current?.scrollTo({ top: 0 });
  useSignalEffect(() => {
    if (chat.draft.sent.value) toEnd();
  });

  return (
    <div class="log-frame" inert={Boolean(chat.detail.value)}>
      <div
        class={started ? "log" : "log empty"}
        ref={box}
        role="log"
        aria-live="off"
        aria-label="Conversation"
        tabIndex={0}
        onScroll={(event) => setAway(event.currentTarget.scrollTop < -AWAY_PIXELS)}
      >
        <div class="rows column">
          {!started && <Welcome />}
          {chat.olderCursor.value && <Older key={chat.olderCursor.value} />}
          <Rows />
        </div>
      </div>
      {away && (
        <div class="to-end">
          <IconButton icon="arrow-down" label="Scroll to the End" onClick={toEnd} />
        </div>
      )}
    </div>
  );
}

function Rows(): JSX.Element {
  const chat = useChat();
  const items = chat.items.value.filter((item) => inMainTranscript(item.peek()));
  const turns = chat.turns.value;
  const ends = placeEnds(items, turns);
  const replied = new Set(items.map((item) => item.peek().kind === "reply" && item.peek().turnId));
  const endsAfter = (index: number) =>
    ends
      .get(index)
      ?.map((turn) => (
        <TurnEnd
          key={`end ${turn.id}`}
          turn={turn}
          last={turn === turns.at(-1)}
          replied={replied.has(turn.id)}
        />
      )) ?? [];
  return (
    <>
      {[
        ...endsAfter(-1),
        ...items.flatMap((item, index) => [<Row key={item.peek().id} item={item} />, ...endsAfter(index)]),
      ]}
    </>
  );
}

function inMainTranscript({ kind, status, parentId }: Item): boolean {
  return status !== "queued" && status !== "cancelled" && (!parentId || kind === "card");
}

/** By the index of an item, the turns that end with it. A turn with no item goes by its time. */
function placeEnds(items: Signal<Item>[], turns: Turn[]): Map<number, Turn[]> {
  const last = new Map(items.map((item, index) => [item.peek().turnId, index]));
  return Map.groupBy(turns, (turn) =>
    turn.status === "running"
      ? items.length - 1
      : (last.get(turn.id) ?? items.findLastIndex((item) => item.peek().createdAt <= turn.startedAt)),
  );
}

/** Loads the page before as it comes near. */
function Older(): JSX.Element {
  const chat = useChat();
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const options = { root: element.current!.closest(".log"), rootMargin: "600px" };
    const observer = new IntersectionObserver(
      (entries) => entries.at(-1)?.isIntersecting && void chat.loadOlder(),
      options,
    );
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return (
    <div class="older" ref={element}>
      <Button onClick={() => chat.loadOlder()}>Earlier messages</Button>
    </div>
  );
}
