/** Runs the buttons that the server describes, and shows its refusals. */

import * as vscode from "vscode";
import { describe, type Method, type Params } from "../bridge";
import type { Action, Call, Conversation, ConversationResult, JobRef } from "../protocol.gen";
import type { App } from "./app";
import * as dialogs from "./dialogs";
import { inert } from "./inert";

const SERVER_FIXES = [
  { title: "Restart", command: "oar.restart" },
  { title: "Show Log", command: "oar.showLog" },
];

export async function act(app: App, action: Action, conversation?: Conversation): Promise<void> {
  if (action.request) {
    await call(app, action.request);
  } else if (action.url) {
    await vscode.env.openExternal(vscode.Uri.parse(action.url));
  } else if (action.settings !== undefined) {
    app.surfaces.openPage({ page: "settings", id: action.settings });
  } else if (action.terminal) {
    const [shellPath, ...shellArgs] = action.terminal;
    vscode.window
      .createTerminal({ name: action.label, shellPath, shellArgs, cwd: conversation?.folder })
      .show();
  } else if (action.command && conversation) {
    await dialogs[action.command](app, conversation);
  }
}

/** Sends the request, and shows the conversation or the job that it makes. */
async function call(app: App, { method, params }: Call): Promise<void> {
  const answer = await app.server.request(method as Method, params as Params<Method>);
  const { conversation, jobId } = answer as Partial<ConversationResult & JobRef>;
  if (conversation) await app.surfaces.open(conversation.id);
  if (jobId) app.surfaces.openPage({ page: "settings", id: params.provider as string });
}

export async function report(app: App, error: unknown, conversation?: Conversation): Promise<void> {
  const { message, code, actions = [] } = describe(error);
  if (code === "declined") return;
  if (code === "serverDown") return reportServerProblem(app);
  const buttons = actions.map((action) => ({ title: action.label, action }));
  const pressed = await vscode.window.showErrorMessage(inert(message), ...buttons);
  if (pressed) await act(app, pressed.action, conversation).catch((next) => report(app, next, conversation));
}

/** Unless a webview in sight already shows it. */
export async function reportServerProblem({ server, surfaces }: App): Promise<void> {
  const { problem } = server.status;
  if (!problem || surfaces.isVisible()) return;
  const fix = await vscode.window.showErrorMessage(inert(problem), ...SERVER_FIXES);
  if (fix) await vscode.commands.executeCommand(fix.command);
}
