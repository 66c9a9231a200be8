/** The Conversations view. */

import { basename } from "node:path";
import * as vscode from "vscode";
import { relative } from "../format";
import type { Conversation } from "../protocol.gen";
import type { Conversations } from "./conversations";
import { inert } from "./inert";
import { folders } from "./paths";

type Node = Conversation | "archive" | "more" | "moreArchived";

const STATES: Record<Conversation["state"], { icon: string; color?: string; label?: string }> = {
  idle: { icon: "comment" },
  running: { icon: "loading~spin", label: "Running" },
  needsYou: { icon: "bell-dot", color: "list.warningForeground", label: "Needs you" },
  paused: { icon: "debug-pause", color: "list.warningForeground", label: "Paused" },
  failed: { icon: "error", color: "list.errorForeground", label: "Failed" },
  unread: { icon: "circle-filled", color: "textLink.foreground", label: "Unread" },
};

export class Tree implements vscode.TreeDataProvider<Node> {
  readonly onDidChangeTreeData: vscode.Event<void>;

  constructor(private readonly conversations: Conversations) {
    this.onDidChangeTreeData = conversations.changed.event;
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    await this.conversations.load().catch(() => undefined);
    const archived = parent === "archive";
    const nodes: Node[] = this.conversations.list(archived);
    if (this.conversations.hasMore(archived)) nodes.push(archived ? "moreArchived" : "more");
    if (!archived && this.conversations.list(true).length) nodes.push("archive");
    return nodes;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    if (node === "archive") {
      const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
      return { id: node, label: "Archived", iconPath: new vscode.ThemeIcon("archive"), collapsibleState };
    }
    if (typeof node === "string") {
      const command = { command: "oar.more", title: "Show More", arguments: [node === "moreArchived"] };
      return { id: node, label: "Show more", iconPath: new vscode.ThemeIcon("ellipsis"), command };
    }
    const { icon, color, label } = STATES[node.state];
    const place = node.folderMissing ? "Folder missing" : folders().length > 1 && basename(node.folder);
    const description = [label, place, node.providerName, relative(node.updatedAt)]
      .filter(Boolean)
      .join(" · ");
    return {
      id: node.id,
      label: inert(node.title),
      description,
      tooltip: `${node.title}\n${description}\n${node.folder}`,
      accessibilityInformation: { label: `${node.title}, ${description}` },
      iconPath: new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined),
      contextValue: `conversation${node.archived ? " archived" : ""}${node.folderMissing ? " missing" : ""}`,
      command: { command: "oar.open", title: "Open", arguments: [node.id] },
    };
  }
}
