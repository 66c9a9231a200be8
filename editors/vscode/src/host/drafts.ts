/** Keeps drafts. The server has the composer's text; the rest, and text that the server could not take, is in files. */

import { describe, type DraftContent, type KeptDraft } from "../bridge";
import type { Server } from "./server";
import type { Storage } from "./storage";

const LISTS = ["attachments", "cards", "edits"] as const;
const UNSAVED_TEXT = "unsaved.txt";

type List = (typeof LISTS)[number];

export class Drafts {
  constructor(
    private readonly server: Server,
    private readonly storage: Storage,
  ) {}

  /** `saved` is the server's copy of the text. */
  async read(conversationId: string, saved: string): Promise<KeptDraft> {
    const [unsaved, attachments, cards, edits] = await Promise.all([
      this.storage.read(this.storage.path(conversationId, UNSAVED_TEXT)),
      this.readList(conversationId, "attachments"),
      this.readList(conversationId, "cards"),
      this.readList(conversationId, "edits"),
    ]);
    return { text: unsaved ?? saved, attachments, cards, edits, unsaved: unsaved !== undefined };
  }

  async keep(conversationId: string, change: Partial<DraftContent>): Promise<void> {
    await Promise.all([
      change.text !== undefined && this.keepText(conversationId, change.text),
      ...LISTS.map((name) => this.keepList(conversationId, name, change[name])),
    ]);
  }

  private async keepText(conversationId: string, text: string): Promise<void> {
    const path = this.storage.path(conversationId, UNSAVED_TEXT);
    await this.server.request("oar/composer/saveDraft", { conversationId, text }).then(
      () => this.storage.remove(path),
      (error) => (describe(error).code === "notFound" ? undefined : this.storage.write(path, text)),
    );
  }

  private async readList<L extends List>(conversationId: string, name: L): Promise<DraftContent[L]> {
    const text = await this.storage.read(this.storage.path(conversationId, `${name}.json`));
    try {
      return JSON.parse(text ?? "[]") as DraftContent[L];
    } catch {
      return []; // A file that a power cut has damaged must not keep its chat from opening.
    }
  }

  private async keepList(conversationId: string, name: List, list?: unknown[]): Promise<void> {
    if (!list) return;
    const path = this.storage.path(conversationId, `${name}.json`);
    await (list.length ? this.storage.write(path, JSON.stringify(list)) : this.storage.remove(path));
  }
}
