/** The conversations of this window's folders, kept current by the server's notifications. */

import * as vscode from "vscode";
import type { Conversation, ListChange } from "../protocol.gen";
import { folders, realPath, samePath } from "./paths";
import type { Server } from "./server";

export class Conversations {
  readonly changed = new vscode.EventEmitter<void>();
  readonly stateChanged = new vscode.EventEmitter<Conversation>();
  private readonly known = new Map<string, Conversation>();
  private roots: string[] = [];
  /** By folder, where the next page starts. */
  private readonly cursors = { active: new Map<string, string>(), archived: new Map<string, string>() };
  private loading?: Promise<void>;

  constructor(private readonly server: Server) {
    server.listChanged.event((change) => this.update(change));
    server.statusChanged.event(({ starts, problem }) => {
      if (problem) this.loading = undefined;
      else if (starts > 1 || !this.loading) this.reload();
    });
  }

  /** The most recently active first. */
  list(archived = false): Conversation[] {
    return [...this.known.values()]
      .filter((each) => each.archived === archived)
      .sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async load(): Promise<Conversation[]> {
    if (!this.loading) this.reload();
    await this.loading;
    return this.list();
  }

  reload(): void {
    this.loading = this.readFirstPages();
    this.loading.catch(() => (this.loading = undefined));
  }

  hasMore(archived: boolean): boolean {
    return this.cursorsOf(archived).size > 0;
  }

  async more(archived: boolean): Promise<void> {
    await Promise.all(
      [...this.cursorsOf(archived)].map(([folder, cursor]) => this.readPage(folder, archived, cursor)),
    );
    this.changed.fire();
  }

  private cursorsOf(archived: boolean): Map<string, string> {
    return this.cursors[archived ? "archived" : "active"];
  }

  private async readFirstPages(): Promise<void> {
    this.roots = await Promise.all(folders().map(realPath));
    for (const each of [this.known, this.cursors.active, this.cursors.archived]) each.clear();
    await Promise.all(
      this.roots.flatMap((folder) => [this.readPage(folder, false), this.readPage(folder, true)]),
    );
    this.changed.fire();
  }

  private async readPage(folder: string, archived: boolean, cursor?: string): Promise<void> {
    const { conversations, nextCursor } = await this.server.request("oar/conversation/list", {
      folder,
      archived,
      cursor,
    });
    for (const conversation of conversations) this.known.set(conversation.id, conversation);
    if (nextCursor) this.cursorsOf(archived).set(folder, nextCursor);
    else this.cursorsOf(archived).delete(folder);
  }

  private isHere({ folder, folderMissing }: Conversation): boolean {
    return folderMissing || this.roots.some((root) => samePath(root, folder));
  }

  private update({ conversationId, conversation }: ListChange): void {
    const before = this.known.get(conversationId);
    if (conversation && this.isHere(conversation)) {
      this.known.set(conversationId, conversation);
      if (before?.state !== conversation.state) this.stateChanged.fire(conversation);
    } else if (!this.known.delete(conversationId)) {
      return;
    }
    this.changed.fire();
  }
}
