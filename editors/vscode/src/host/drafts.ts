/** Keeps drafts. The server has their text; attachments, and text that the server could not take, are in files. */

import { describe, type DraftContent, type KeptDraft } from "../bridge";
import type { Attachment } from "../protocol.gen";
import type { Server } from "./server";
import type { Storage } from "./storage";

const ATTACHMENTS = "attachments.json";
const UNSAVED_TEXT = "unsaved.txt";

export class Drafts {
  constructor(
    private readonly server: Server,
    private readonly storage: Storage,
  ) {}

  /** `saved` is the server's copy of the text. */
  async read(conversationId: string, saved: string): Promise<KeptDraft> {
    const [unsaved, attachments = "[]"] = await Promise.all(
      [UNSAVED_TEXT, ATTACHMENTS].map((name) => this.storage.read(this.storage.path(conversationId, name))),
    );
    return { text: unsaved ?? saved, attachments: parse(attachments), unsaved: unsaved !== undefined };
  }

  async keep(conversationId: string, { text, attachments }: Partial<DraftContent>): Promise<void> {
    await Promise.all([
      text !== undefined && this.keepText(conversationId, text),
      attachments && this.keepAttachments(conversationId, attachments),
    ]);
  }

  private async keepText(conversationId: string, text: string): Promise<void> {
    const path = this.storage.path(conversationId, UNSAVED_TEXT);
    await this.server.request("oar/composer/saveDraft", { conversationId, text }).then(
      () => this.storage.remove(path),
      (error) => (describe(error).code === "notFound" ? undefined : this.storage.write(path, text)),
    );
  }

  private keepAttachments(conversationId: string, attachments: Attachment[]): Promise<void> {
    const path = this.storage.path(conversationId, ATTACHMENTS);
    return attachments.length
      ? this.storage.write(path, JSON.stringify(attachments))
      : this.storage.remove(path);
  }
}

/** A file that a power cut has damaged must not keep its chat from opening. */
function parse(attachments: string): Attachment[] {
  try {
    return JSON.parse(attachments) as Attachment[];
  } catch {
    return [];
  }
}
