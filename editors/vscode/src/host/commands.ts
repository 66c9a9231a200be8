/** The one table of commands. */

import * as vscode from "vscode";
import type { ChatIntent, Conversation } from "../protocol.gen";
import { report } from "./actions";
import type { App } from "./app";
import * as dialogs from "./dialogs";
import { fileAttachment } from "./editor";

type Handler = (...args: never[]) => unknown;

export function registerCommands(app: App): vscode.Disposable[] {
  const { server, surfaces } = app;

  /** A row of the tree passes its conversation. From anywhere else, the command is about the current chat. */
  const given = (argument?: object) =>
    argument && "providerName" in argument ? (argument as Conversation) : surfaces.current;
  const about = (run: (app: App, conversation: Conversation) => unknown) => (argument?: object) => {
    const conversation = given(argument);
    if (!conversation) throw new Error("Open a chat first.");
    return run(app, conversation);
  };
  const archive = (archived: boolean) =>
    about((_, { id }) => server.request("oar/conversation/update", { conversationId: id, archived }));

  const commands: Record<string, Handler> = {
    focus: () => void surfaces.focus(),
    goToCard: () => void surfaces.focus("card"),
    open: (conversationId: string) => surfaces.open(conversationId),
    openInTab: about((_, conversation) => surfaces.openTab(conversation)),
    newChat: () => newChat(app),
    chat: (intent: ChatIntent) => surfaces.send(intent),
    addToChat: (uri?: vscode.Uri, selected?: unknown) => addToChat(app, uri, selected),
    search: () => dialogs.search(app),
    more: (archived: boolean) => app.conversations.more(archived),

    stop: about((_, { id }) => server.request("oar/turn/stop", { conversationId: id })),
    compact: about(dialogs.compact),
    preview: about(dialogs.preview),
    fork: about(dialogs.fork),
    continueWith: about(dialogs.continueWith),
    export: about(dialogs.exportTo),
    rename: about(dialogs.rename),
    relink: about(dialogs.relink),
    archive: archive(true),
    unarchive: archive(false),
    delete: about(dialogs.remove),

    undoHunk: () => app.review.toggleAtCursor("hunk"),
    undoFile: () => app.review.toggleAtCursor("file"),

    rules: () => dialogs.rules(app),
    settings: () => surfaces.openPage({ page: "settings" }),
    usage: (argument?: object) => surfaces.openPage({ page: "usage", provider: given(argument)?.provider }),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
    serverSetting: () => vscode.commands.executeCommand("workbench.action.openSettings", "oar.server.path"),
    openFolder: () => vscode.commands.executeCommand("vscode.openFolder"),
  };

  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`oar.${name}`, async (...args: never[]) => {
      try {
        await run(...args);
      } catch (error) {
        void report(app, error, surfaces.current);
      }
    }),
  );
}

async function newChat(app: App): Promise<void> {
  const folder = await dialogs.pickFolder("Where should the agent work?");
  if (folder) await app.surfaces.newChat(folder);
}

/** The Explorer passes its selected files. In an editor, the selection goes if there is one, else the file. */
async function addToChat(app: App, uri?: vscode.Uri, selected?: unknown): Promise<void> {
  const file = uri ?? app.editor.current?.document.uri;
  if (!file) throw new Error("Open a file to add to the chat.");
  if (file.scheme === "untitled") throw new Error("Save the file to add it to the chat.");
  const attachments = Array.isArray(selected)
    ? (selected as vscode.Uri[]).map(fileAttachment)
    : [app.editor.selection() ?? fileAttachment(file)];
  await app.surfaces.send({ attachments });
}
