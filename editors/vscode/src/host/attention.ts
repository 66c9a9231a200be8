/** Tells the user what needs them: the status bar, the view's badge, and notifications. */

import * as vscode from "vscode";
import { count } from "../format";
import type { Conversation } from "../protocol.gen";
import { reportServerProblem } from "./actions";
import type { App } from "./app";
import { inert } from "./inert";

const NEWS: Partial<Record<Conversation["state"], string>> = {
  needsYou: "needs you",
  failed: "failed",
  paused: "is paused",
};

export function watchAttention(app: App, tree: vscode.TreeView<unknown>): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("oar", vscode.StatusBarAlignment.Right);
  item.name = "Oar";

  const draw = () => {
    const having = (...states: Conversation["state"][]) =>
      app.conversations.list().filter(({ state }) => states.includes(state));
    const [waiting, running, news] = [having("needsYou"), having("running"), having("needsYou", "unread")];
    const { problem } = app.server.status;
    const first = waiting[0] ?? running[0];

    if (problem) item.text = "$(error) Oar";
    else if (waiting.length) item.text = `$(bell-dot) Oar: ${waiting.length} waiting for you`;
    else if (running.length) item.text = `$(loading~spin) Oar: ${running.length} running`;
    else item.text = "$(comment-discussion) Oar";
    item.tooltip = problem ?? first?.title ?? "Open the chat";
    item.backgroundColor = waiting.length
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    item.command =
      first && !problem ? { command: "oar.open", title: "Open", arguments: [first.id] } : "oar.focus";
    tree.badge = news.length
      ? { value: news.length, tooltip: `${count(news.length, "chat")} to look at` }
      : undefined;
  };

  const notify = async ({ id, title, state }: Conversation) => {
    const wanted = vscode.workspace.getConfiguration("oar").get("notifications");
    if (!wanted || !NEWS[state] || app.surfaces.isVisible(id)) return;
    if (await vscode.window.showInformationMessage(`“${inert(title)}” ${NEWS[state]}.`, "Open Chat"))
      await app.surfaces.open(id);
  };

  draw();
  item.show();
  return vscode.Disposable.from(
    item,
    app.conversations.changed.event(draw),
    app.conversations.stateChanged.event(notify),
    app.server.statusChanged.event(() => {
      draw();
      void reportServerProblem(app);
    }),
  );
}
