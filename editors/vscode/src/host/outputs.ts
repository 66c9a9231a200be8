/** The whole output of a tool call or a task, as a document. */

import stripAnsi from "strip-ansi";
import * as vscode from "vscode";
import type { ItemRef, TaskRef } from "../protocol.gen";
import type { Server } from "./server";

export const OUTPUT_SCHEME = "oar-output";

export class Outputs implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {}

  async open(output: ItemRef | TaskRef, title: string): Promise<void> {
    const name = title.replace(/[\s/\\]+/g, " ").slice(0, 40);
    const uri = vscode.Uri.from({
      scheme: OUTPUT_SCHEME,
      path: `/${name.toWellFormed()}.log`,
      query: JSON.stringify(output),
    });
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const output = JSON.parse(uri.query) as ItemRef | TaskRef;
    let [text, offset, end] = ["", 0, Infinity];
    while (offset < end) {
      const page = await ("taskId" in output
        ? this.server.request("oar/task/output", { ...output, offset })
        : this.server.request("oar/item/output", { ...output, offset }));
      text += page.text;
      end = page.nextOffset > offset ? Math.min(end, page.totalBytes) : offset;
      offset = page.nextOffset;
    }
    return stripAnsi(text);
  }
}
