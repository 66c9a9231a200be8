/** Plans as documents to edit. The board follows the document. */

import * as vscode from "vscode";
import type { ItemRef } from "../protocol.gen";
import type { Storage } from "./storage";

export class Plans implements vscode.Disposable {
  readonly edited = new vscode.EventEmitter<{ itemId: string; text: string }>();
  /** By address, the plans that a board has asked about. */
  private readonly items = new Map<string, string>();
  private readonly watcher = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    const itemId = this.items.get(document.uri.toString());
    if (itemId) this.edited.fire({ itemId, text: document.getText() });
  });

  constructor(private readonly storage: Storage) {}

  async read(plan: ItemRef): Promise<string | undefined> {
    return (await this.document(plan))?.getText();
  }

  /** Replaces the text as an edit, which Undo in the document takes back. */
  async write(plan: ItemRef, text: string): Promise<void> {
    const document = await this.document(plan);
    if (!document) return this.storage.write(this.uri(plan).fsPath, text);
    if (document.getText() === text) return;
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
    if (!(await vscode.workspace.applyEdit(edit)))
      throw new Error("The plan's document could not be changed.");
    await document.save();
  }

  async show(plan: ItemRef, text: string): Promise<void> {
    await this.write(plan, text);
    await vscode.window.showTextDocument(this.uri(plan), { preview: false });
  }

  dispose(): void {
    this.watcher.dispose();
  }

  private async document(plan: ItemRef): Promise<vscode.TextDocument | undefined> {
    const uri = this.uri(plan);
    this.items.set(uri.toString(), plan.itemId);
    const exists = (await this.storage.read(uri.fsPath)) !== undefined;
    return exists ? vscode.workspace.openTextDocument(uri) : undefined;
  }

  private uri({ conversationId, itemId }: ItemRef): vscode.Uri {
    const folder = Buffer.from(itemId).toString("base64url"); // An item's id can hold any character.
    return vscode.Uri.file(this.storage.path(conversationId, folder, "Plan.md"));
  }
}
