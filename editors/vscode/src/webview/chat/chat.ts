/** The conversation that this webview shows, and what the user is in the middle of doing with it. */

import { effect, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { describe, type Method, type Params, type Result } from "../../bridge";
import type { AnswerParams, Item } from "../../protocol.gen";
import { call, listen, request, status, view } from "../host";
import { Draft } from "./draft";
import { Transcript } from "./transcript";

/** What covers the transcript: a subagent's record or a shell's console. */
export type Detail = { subagentId: string } | { taskId: string };

export class Chat extends Transcript {
  readonly draft = new Draft(this);
  readonly detail = signal<Detail>();
  readonly problem = signal<string>();
  /** The item to scroll to and mark: a search hit. */
  readonly sought = signal<string>();
  /** Where the keyboard is to go. Nothing takes it from a control that is still there. */
  readonly focus = signal<"composer" | "card">();
  private loadingOlder?: Promise<void>;

  constructor(readonly id: string) {
    super();
  }

  request<M extends Method>(method: M, params: Omit<Params<M>, "conversationId">): Promise<Result<M>> {
    return request(method, { ...params, conversationId: this.id } as Params<M>);
  }

  /** The card then folds away, so the keyboard goes back to the composer. */
  async answer(params: Omit<AnswerParams, "conversationId">): Promise<void> {
    await this.request("oar/card/answer", params);
    if (document.hasFocus()) this.focus.value = "composer";
  }

  async open(): Promise<void> {
    try {
      await this.draft.restore(await call("openChat", this.id));
      this.problem.value = undefined;
    } catch (error) {
      const { code, message } = describe(error);
      if (code !== "serverDown") this.problem.value = message;
    }
  }

  loadOlder(): Promise<void> {
    const cursor = this.olderCursor.value;
    if (!cursor) return Promise.resolve();
    return (this.loadingOlder ??= this.request("oar/conversation/history", { cursor })
      .then((page) => {
        if (this.olderCursor.value === cursor) this.prepend(page);
      })
      .finally(() => (this.loadingOlder = undefined)));
  }

  async loadBackTo(itemId: string): Promise<Item | undefined> {
    while (!this.find(itemId) && this.olderCursor.value) await this.loadOlder();
    return this.find(itemId);
  }

  async seek(itemId: string): Promise<void> {
    const subagentId = (await this.loadBackTo(itemId))?.parentId;
    this.detail.value = subagentId ? { subagentId } : undefined;
    this.sought.value = itemId;
  }
}

export const activeChat = signal<Chat>();
export const ChatContext = createContext<Chat>(undefined as never);

export function useChat(): Chat {
  return useContext(ChatContext);
}

/** Keeps `activeChat` in step with what the extension host says. */
export function followView(): void {
  view.subscribe((shown) => {
    const wanted = shown?.page === "chat" ? shown : undefined;
    if (activeChat.value?.id !== wanted?.conversationId)
      activeChat.value = wanted && new Chat(wanted.conversationId);
  });

  // Subscribes once for each chat and each server.
  effect(() => {
    const chat = activeChat.value;
    if (chat && status.value.starts && !status.value.problem) queueMicrotask(() => void chat.open());
  });

  let sought: unknown;
  effect(() => {
    const [shown, chat] = [view.value, activeChat.value];
    if (
      shown?.page !== "chat" ||
      shown === sought ||
      chat?.id !== shown.conversationId ||
      !chat.conversation.value
    )
      return;
    sought = shown;
    const { itemId } = shown;
    if (itemId) queueMicrotask(() => void chat.seek(itemId));
  });

  listen("event", ({ params }) => {
    if (activeChat.value?.id === params.conversationId) activeChat.value.apply(params.event);
  });
  listen("draft", ({ conversationId, change }) => {
    if (activeChat.value?.id === conversationId) activeChat.value.draft.mirror(change);
  });
  listen("intent", ({ intent }) => void activeChat.value?.draft.take(intent));
  listen("focus", ({ target }) => {
    if (activeChat.value) activeChat.value.focus.value = target;
  });
}
