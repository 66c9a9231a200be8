/** What the editor does for a webview. */

import { resolve } from "node:path";
import * as vscode from "vscode";
import { Refusal, type Calls, type Method, type Params } from "../bridge";
import type { Conversation } from "../protocol.gen";
import { act, report } from "./actions";
import type { App } from "./app";
import { fork } from "./dialogs";
import { fileAttachment, openFile } from "./editor";
import type { Surface } from "./surface";

export function calls(app: App, surface: Surface): Calls {
  const chat = (): Conversation => {
    if (!surface.conversation) throw new Error("This chat has not loaded yet.");
    return surface.conversation;
  };
  const item = (itemId: string) => ({ conversationId: chat().id, itemId });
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
    openOutput: (output, title) => app.outputs.open({ conversationId: chat().id, ...output }, title),
    readMedia: async (path) => new Uint8Array(await vscode.workspace.fs.readFile(locate(path))),
    editPlan: (itemId, text) => app.plans.show(item(itemId), text),
    resetPlan: (itemId, text) => app.plans.write(item(itemId), text),
    editedPlan: (itemId) => app.plans.read(item(itemId)),
    review: (turnId, path) => app.review.open(chat(), turnId, path),
    undo: (params, redo) => app.review.undo(params, redo),
    fork: (turnId) => fork(app, chat(), { turnId }),

    async openChat(conversationId) {
      const { draft } = await app.server.request("oar/conversation/open", { conversationId });
      return app.drafts.read(conversationId, draft);
    },

    keepDraft(conversationId, change) {
      for (const other of app.surfaces.showing(conversationId))
        if (other !== surface) other.post({ type: "draft", conversationId, change });
      return app.drafts.keep(conversationId, change);
    },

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
      if (uris && !files?.length) throw new Error("Only files can be attached. Paste a link as text.");
      return (files ?? []).map((uri) =>
        fileAttachment(uri.scheme === "file" ? uri : vscode.Uri.file(uri.path)),
      );
    },

    async saveImage(itemId) {
      const { path } = await app.server.request("oar/item/saveImage", item(itemId));
      await openFile(locate(path));
    },
  };
}
