/** Parts of a chat as documents: the files that it names, whole outputs, and plans to edit. */

import { basename, dirname, join, relative } from "node:path";
import stripAnsi from "strip-ansi";
import * as vscode from "vscode";
import type { ItemRef, TaskRef } from "../protocol.gen";
import type { App } from "./app";

export const OUTPUT_SCHEME = "oar-output";

export async function openFile(uri: vscode.Uri, line?: number): Promise<void> {
  const found = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
  if (!found) {
    // Agents often name a file without its folder.
    await vscode.commands.executeCommand(
      "workbench.action.quickOpen",
      basename(uri.fsPath) + (line ? `:${line}` : ""),
    );
  } else if (found.type & vscode.FileType.Directory) {
    await vscode.commands.executeCommand("revealInExplorer", uri);
  } else {
    const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
    await vscode.commands.executeCommand("vscode.open", uri, { selection });
  }
}

export class Documents implements vscode.TextDocumentContentProvider {
  private readonly outputChanged = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.outputChanged.event;
  private readonly plans: string;

  constructor(private readonly app: App) {
    this.plans = join(app.context.globalStorageUri.fsPath, "plans");
    app.context.subscriptions.push(
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.planChanged(document)),
    );
    app.server.listChanged.event(({ conversationId, conversation }) => {
      if (conversation) return;
      const folder = vscode.Uri.file(join(this.plans, toName(conversationId)));
      vscode.workspace.fs.delete(folder, { recursive: true }).then(undefined, () => undefined);
    });
  }

  async openOutput(output: ItemRef | TaskRef, title: string): Promise<void> {
    const name = title.replace(/[\s/\\]+/g, " ").slice(0, 40);
    const uri = vscode.Uri.from({
      scheme: OUTPUT_SCHEME,
      path: `/${name}.log`,
      query: JSON.stringify(output),
    });
    this.outputChanged.fire(uri);
    await vscode.window.showTextDocument(uri);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const output = JSON.parse(uri.query) as ItemRef | TaskRef;
    let [text, offset, end] = ["", 0, Infinity];
    while (offset < end) {
      const page = await ("taskId" in output
        ? this.app.server.request("oar/task/output", { ...output, offset })
        : this.app.server.request("oar/item/output", { ...output, offset }));
      text += page.text;
      end = page.nextOffset > offset ? Math.min(end, page.totalBytes) : offset;
      offset = page.nextOffset;
    }
    return stripAnsi(text);
  }

  /** Opens the plan as `text`, which includes any edits that the board has kept. */
  async editPlan(conversationId: string, itemId: string, text: string): Promise<void> {
    const uri = this.planUri(conversationId, itemId);
    if ((await this.editedPlan(conversationId, itemId)) !== text)
      await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
    await vscode.window.showTextDocument(uri, { preview: false });
  }

  async editedPlan(conversationId: string, itemId: string): Promise<string | undefined> {
    return vscode.workspace.openTextDocument(this.planUri(conversationId, itemId)).then(
      (document) => document.getText(),
      () => undefined,
    );
  }

  private planUri(conversationId: string, itemId: string): vscode.Uri {
    return vscode.Uri.file(join(this.plans, toName(conversationId), toName(itemId), "Plan.md"));
  }

  private planChanged(document: vscode.TextDocument): void {
    const folder = dirname(document.uri.fsPath);
    if (relative(this.plans, dirname(dirname(folder))) !== "") return;
    const itemId = Buffer.from(basename(folder), "base64url").toString();
    this.app.surfaces.broadcast({ type: "plan", itemId, text: document.getText() });
  }
}

function toName(id: string): string {
  return Buffer.from(id).toString("base64url");
}
