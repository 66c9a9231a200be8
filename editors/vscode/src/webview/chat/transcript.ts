/** A copy of one conversation. Each item is a signal of its own, so streamed text redraws one row and no more. */

import { batch, computed, signal, type Signal } from "@preact/signals";
import type { Conversation, Event, HistoryResult, Item, Task, Turn } from "../../protocol.gen";

export class Transcript {
  readonly conversation = signal<Conversation>();
  readonly turns = signal<Turn[]>([]);
  readonly tasks = signal<Task[]>([]);
  readonly olderCursor = signal<string>();
  private readonly byId = new Map<string, Signal<Item>>();
  private readonly revision = signal(0);

  /** In order. It changes when an item is added or replaced, but not when one grows. */
  readonly items = computed(() => {
    void this.revision.value;
    return [...this.byId.values()].sort((a, b) => a.peek().position - b.peek().position);
  });

  apply(event: Event): void {
    batch(() => {
      switch (event.type) {
        case "snapshot": {
          const kept = new Set(event.items.map(({ id }) => id));
          for (const id of this.byId.keys()) if (!kept.has(id)) this.byId.delete(id);
          this.put(event.items);
          this.conversation.value = event.conversation;
          this.turns.value = event.turns;
          this.tasks.value = event.tasks;
          this.olderCursor.value = event.olderCursor;
          break;
        }
        case "conversation":
          this.conversation.value = event.conversation;
          break;
        case "turn":
          this.turns.value = upsert(this.turns.value, event.turn);
          break;
        case "task":
          this.tasks.value = upsert(this.tasks.value, event.task);
          break;
        case "item":
          this.put([event.item]);
          break;
        case "append": {
          const item = this.byId.get(event.itemId);
          if (item) item.value = { ...item.value, text: item.value.text + event.text };
          break;
        }
      }
    });
  }

  /** What is already here came by an event, and is at least as new. */
  prepend(page: HistoryResult): void {
    const known = new Set(this.turns.value.map(({ id }) => id));
    batch(() => {
      this.put(page.items.filter(({ id }) => !this.byId.has(id)));
      this.turns.value = [...page.turns.filter(({ id }) => !known.has(id)), ...this.turns.value];
      this.olderCursor.value = page.olderCursor;
    });
  }

  find(itemId: string): Item | undefined {
    return this.byId.get(itemId)?.peek();
  }

  /** For drawing that does not show the items' growing text. */
  where(test: (item: Item) => boolean): Item[] {
    return this.items.value.map((item) => item.peek()).filter(test);
  }

  /** The agent's own, not those of its subagents. */
  replies(turnId: string): Item[] {
    return this.where((item) => item.kind === "reply" && item.turnId === turnId && !item.parentId);
  }

  private put(items: Item[]): void {
    for (const item of items) {
      const known = this.byId.get(item.id);
      if (known) known.value = item;
      else this.byId.set(item.id, signal(item));
    }
    this.revision.value++;
  }
}

function upsert<T extends { id: string }>(all: T[], one: T): T[] {
  const index = all.findIndex(({ id }) => id === one.id);
  return index < 0 ? [...all, one] : all.with(index, one);
}
