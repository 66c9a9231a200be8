/** The message being written. It stays in the composer until the server has stored it. */

import { signal } from "@preact/signals";
import { describe, type RefusalData } from "../../bridge";
import type { Attachment, ChatIntent, SendParams } from "../../protocol.gen";
import type { Chat } from "./chat";

const SAVE_AFTER_MS = 300;

/** The server keeps a draft's text. Its attachments wait here while another chat is on show. */
const leftBehind = new Map<string, Attachment[]>();

export class Draft {
  readonly text = signal("");
  readonly attachments = signal<Attachment[]>([]);
  readonly refusal = signal<RefusalData>();
  /** Counts the messages sent from here. */
  readonly sent = signal(0);
  private sending = false;
  private edited = false;
  private saveTimer?: number;
  /** Kept while the message is unchanged, so that sending it again after a lost answer cannot double it. */
  private messageId?: string;

  constructor(private readonly chat: Chat) {}

  restore(text: string): void {
    if (!this.edited) this.text.value = text;
    this.attach(leftBehind.get(this.chat.id) ?? []);
    leftBehind.delete(this.chat.id);
  }

  flush(): void {
    if (this.saveTimer) this.save();
  }

  leave(): void {
    this.flush();
    if (this.attachments.value.length) leftBehind.set(this.chat.id, this.attachments.value);
  }

  write(text: string): void {
    this.text.value = text;
    this.edited = true;
    this.changed();
    clearTimeout(this.saveTimer);
    this.saveTimer = window.setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  attach(attachments: Attachment[]): void {
    const have = new Set(this.attachments.value.map((each) => JSON.stringify(each)));
    const added = attachments.filter((each) => !have.has(JSON.stringify(each)));
    if (!added.length) return;
    this.attachments.value = [...this.attachments.value, ...added];
    this.changed();
  }

  detach(attachments: Attachment[]): void {
    this.attachments.value = this.attachments.value.filter((each) => !attachments.includes(each));
    this.changed();
  }

  async send(delivery?: SendParams["delivery"]): Promise<void> {
    const [text, attachments] = [this.text.value, this.attachments.value];
    if (this.sending || (!text.trim() && !attachments.length)) return;
    this.sending = true;
    const stored = await this.submit({
      messageId: (this.messageId ??= crypto.randomUUID()),
      text,
      attachments,
      delivery,
    });
    this.sending = false;
    if (!stored) return;
    // What was typed meanwhile stays.
    this.write(this.text.value.startsWith(text) ? this.text.value.slice(text.length) : this.text.value);
    this.detach(attachments);
    this.save();
  }

  /** Sends a message that was not written here, or adds it to the draft if it has no text or is refused. */
  async take({ text, attachments }: ChatIntent): Promise<void> {
    if (text && (await this.submit({ messageId: crypto.randomUUID(), text, attachments }))) {
      if (this.text.value) this.save(); // Sending cleared the server's copy.
      return;
    }
    const refusal = this.refusal.value;
    this.attach(attachments);
    if (!text) return;
    this.write([this.text.value, text].filter(Boolean).join("\n\n"));
    this.refusal.value = refusal;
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

  private changed(): void {
    this.messageId = undefined;
    this.refusal.value = undefined;
  }

  private save(): void {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    this.chat.request("oar/composer/saveDraft", { text: this.text.value }).catch(() => undefined);
  }
}
