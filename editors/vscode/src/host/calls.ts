/** What the editor does for a webview. */

import { resolve } from "node:path";
import * as vscode from "vscode";
import { Refusal, type Calls, type Method, type Params } from "../bridge";
import type { Conversation } from "../protocol.gen";
import { act, report } from "./actions";
import type { App } from "./app";
import { fork } from "./dialogs";
import { openFile } from "./documents";
import { fileAttachment } from "./editor";
import type { Surface } from "./surface";

export function calls(app: App, surface: Surface): Calls {
  const chat = (): Conversation => {
    if (!surface.conversation) throw new Error("This chat has not loaded yet.");
    return surface.conversation;
  };
  const locate = (path: string) => vscode.Uri.file(resolve(surface.conversation?.folder ?? "", path));

  return {
    request: (method, params) => app.server.request(method, params as Params<Method>),
    run: (command) => vscode.commands.executeCommand(`oar.${command}`, surface.conversation),
    act: (action) => act(app, action, surface.conversation),
    report: (refusal) => void report(app, new Refusal(refusal), surface.conversation),
    prompt: (title, value) => vscode.window.showInputBox({ title, value }),
    copy: (text) => vscode.env.clipboard.writeText(text),
    insert: (text) => app.editor.insert(text),
    openFile: (path, line) => openFile(locate(path), line),
    openOutput: (output, title) => app.documents.openOutput({ conversationId: chat().id, ...output }, title),
    readMedia: async (path) => new Uint8Array(await vscode.workspace.fs.readFile(locate(path))),
    editPlan: (itemId, text) => app.documents.editPlan(chat().id, itemId, text),
    editedPlan: (itemId) => app.documents.editedPlan(chat().id, itemId),
    review: (turnId, path) => app.review.open(chat(), turnId, path),
    undo: (params, redo) => app.review.undo(params, redo),
    fork: (turnId) => fork(app, chat(), { turnId }),

    async attach(uris) {
      // A dragged file is named as the window sees it, which on a remote host is not `file:`.
      const files =
        uris
          ?.map((uri) => vscode.Uri.parse(uri))
          .filter(({ scheme }) => ["file", "vscode-remote"].includes(scheme)) ??
        (await vscode.window.showOpenDialog({
          canSelectMany: true,
          defaultUri: locate("."),
          openLabel: "Attach",
        }));
      return (files ?? []).map((uri) =>
        fileAttachment(uri.scheme === "file" ? uri : vscode.Uri.file(uri.path)),
      );
    },

    async saveImage(itemId) {
      const { path } = await app.server.request("oar/item/saveImage", { conversationId: chat().id, itemId });
      await openFile(locate(path));
    },
  };
}
