/** What is being written in a chat. Each change is kept at once, and a message stays until the server has stored it. */

import { batch, signal } from "@preact/signals";
import { describe } from "../../bridge";
import type { CardDraft, DraftContent, KeptDraft, QueueEdit, RefusalData } from "../../bridge";
import type { Attachment, ChatIntent, Item, SendParams } from "../../protocol.gen";
import { call } from "../host";
import type { Chat } from "./chat";

export class Draft {
  readonly text = signal("");
  readonly attachments = signal<Attachment[]>([]);
  readonly cards = signal<CardDraft[]>([]);
  readonly edits = signal<QueueEdit[]>([]);
  readonly refusal = signal<RefusalData>();
  /** Counts the messages sent from here. */
  readonly sent = signal(0);
  readonly sending = signal<Promise<void>>();
  /** Until what was kept has come, keeping anything would overwrite it. */
  private restored = false;
  private changedEarly = false;
  /** What another view changed while what was kept was on its way. */
  private missed: Partial<DraftContent> = {};
  /** Kept while the message is unchanged, so that sending it again after a lost answer cannot double it. */
  private messageId?: string;

  constructor(private readonly chat: Chat) {}

  get empty(): boolean {
    return !this.text.value.trim() && !this.attachments.value.length;
  }

  /** Takes up what was kept, ahead of anything written while it was on its way. */
  async restore(read: KeptDraft): Promise<void> {
    await this.sending.value;
    const kept = { ...read, ...this.missed };
    if (this.refusal.value?.code === "serverDown") this.refusal.value = undefined;
    if (!this.restored) {
      this.restored = true;
      this.text.value = paragraphs(kept.text, this.text.value);
      this.attachments.value = union(kept.attachments, this.attachments.value);
      this.cards.value = overlay(kept.cards, this.cards.value);
      this.edits.value = overlay(kept.edits, this.edits.value);
    }
    if (this.changedEarly || kept.unsaved) {
      const { text, attachments, cards, edits } = this;
      this.keep({ text: text.value, attachments: attachments.value, cards: cards.value, edits: edits.value });
    }
    this.changedEarly = false;
  }

  /** Shows a change that another view of this chat has made. */
  mirror(change: Partial<DraftContent>): void {
    if (this.restored) this.show(change);
    else this.missed = { ...this.missed, ...change };
  }

  write(text: string): void {
    this.change({ text });
  }

  append(text: string): void {
    this.write(paragraphs(this.text.value, text));
  }

  attach(attachments: Attachment[]): void {
    if (attachments.length) this.change({ attachments: union(this.attachments.value, attachments) });
  }

  detach(attachments: Attachment[]): void {
    if (attachments.length) this.change({ attachments: except(this.attachments.value, attachments) });
  }

  /** With nothing, it forgets what the card held. */
  fillIn(itemId: string, card?: Omit<CardDraft, "itemId">): void {
    this.change({ cards: replace(this.cards.value, itemId, card && { ...card, itemId }) });
  }

  /** With nothing, it ends the edit. */
  reword(itemId: string, edit?: Omit<QueueEdit, "itemId">): void {
    this.change({ edits: replace(this.edits.value, itemId, edit && { ...edit, itemId }) });
  }

  /** A message can be delivered or cancelled in the middle of an edit. The new wording then goes to the composer. */
  rescueEdits(waiting: Item[]): void {
    const edits = this.edits.value.filter(({ itemId }) => waiting.some(({ id }) => id === itemId));
    const ended = except(this.edits.value, edits);
    if (!ended.length) return;
    const unsent = ended.filter(
      (edit) => ![edit.original, this.chat.find(edit.itemId)?.text].includes(edit.wording),
    );
    const text = paragraphs(this.text.value, ...unsent.map(({ wording }) => wording));
    this.change(unsent.length ? { edits, text } : { edits });
  }

  async send(delivery?: SendParams["delivery"]): Promise<void> {
    if (this.empty) return;
    this.sending.value ??= this.sendAndClear(delivery).finally(() => (this.sending.value = undefined));
    await this.sending.value;
  }

  /** Sends a message that was not written here, or adds it to the draft if it has no text or is refused. */
  async take({ text, attachments }: ChatIntent): Promise<void> {
    if (text && (await this.submit({ messageId: crypto.randomUUID(), text, attachments })))
      return this.keep({ text: this.text.value }); // Sending cleared the server's copy.
    const refusal = this.refusal.value;
    this.attach(attachments);
    if (!text) return;
    this.append(text);
    this.refusal.value = refusal;
  }

  private async sendAndClear(delivery: SendParams["delivery"]): Promise<void> {
    const [text, attachments] = [this.text.value, this.attachments.value];
    const messageId = (this.messageId ??= crypto.randomUUID());
    if (!(await this.submit({ messageId, text, attachments, delivery }))) return;
    // What was typed meanwhile stays.
    this.write(this.text.value.startsWith(text) ? this.text.value.slice(text.length) : this.text.value);
    this.detach(attachments);
  }

  private async submit(message: Omit<SendParams, "conversationId">): Promise<boolean> {
    try {
      await this.chat.request("oar/turn/send", message);
      this.chat.detail.value = undefined;
      this.sent.value++;
      return true;
    } catch (error) {
      const refusal = describe(error);
      this.refusal.value = refusal.code === "declined" ? undefined : refusal;
      return false;
    }
  }

  private change(change: Partial<DraftContent>): void {
    this.show(change);
    this.keep(change);
  }

  private show({ text, attachments, cards, edits }: Partial<DraftContent>): void {
    batch(() => {
      if (text !== undefined) this.text.value = text;
      if (attachments) this.attachments.value = attachments;
      if (cards) this.cards.value = cards;
      if (edits) this.edits.value = edits;
    });
    if (text === undefined && !attachments) return;
    this.messageId = undefined;
    this.refusal.value = undefined;
  }

  private keep(change: Partial<DraftContent>): void {
    if (this.restored) void call("keepDraft", this.chat.id, change);
    else this.changedEarly = true;
  }
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

function replace<T extends { itemId: string }>(all: T[], itemId: string, next?: T): T[] {
  return [...all.filter((each) => each.itemId !== itemId), ...(next ? [next] : [])];
}

function overlay<T extends { itemId: string }>(older: T[], newer: T[]): T[] {
  return newer.reduce((all, each) => replace(all, each.itemId, each), older);
}

function except<T>(all: T[], unwanted: T[]): T[] {
  const keys = new Set(unwanted.map((each) => JSON.stringify(each)));
  return all.filter((each) => !keys.has(JSON.stringify(each)));
}

function union(first: Attachment[], second: Attachment[]): Attachment[] {
  return [...first, ...except(second, first)];
}
