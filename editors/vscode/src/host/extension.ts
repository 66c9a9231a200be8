import * as vscode from "vscode";
import { App } from "./app";
import { watchAttention } from "./attention";
import { registerCommands } from "./commands";
import { OUTPUT_SCHEME } from "./outputs";
import { folders, samePath } from "./paths";
import { CHANGE_SCHEME } from "./review";
import { Tree } from "./tree";

const LAST_LAUNCH = "lastLaunch";

let running: App | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const app = (running = new App(context));
  const tree = vscode.window.createTreeView("oar.conversations", {
    treeDataProvider: new Tree(app.conversations),
  });
  const clock = setInterval(() => tree.visible && app.conversations.changed.fire(), 60_000); // For "5m ago".
  context.subscriptions.push(
    { dispose: () => clearInterval(clock) },
    app.editor,
    app.plans,
    app.review,
    tree,
    watchAttention(app, tree),
    ...registerCommands(app),
    vscode.window.registerWebviewViewProvider("oar.chat", app.surfaces, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.window.registerWebviewPanelSerializer("oar.tab", app.surfaces),
    vscode.workspace.registerTextDocumentContentProvider(CHANGE_SCHEME, app.review),
    vscode.workspace.registerTextDocumentContentProvider(OUTPUT_SCHEME, app.outputs),
    vscode.workspace.onDidChangeWorkspaceFolders(() => app.conversations.reload()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("oar.server.path")) void app.server.restart();
    }),
  );

  // Before any chat is shown, the server gives code actions and guards unsaved files from other windows' agents.
  if (folders().length) app.conversations.reload();
  openIfAsked(app);
}

/** `oar-ls open` asks through the environment, which outlasts a reload, so each launch is answered once. */
function openIfAsked({ context, surfaces }: App): void {
  const { OAR_OPEN: asked, OAR_LAUNCH: launch } = process.env;
  if (!asked || !folders().some((folder) => samePath(folder, asked))) return;
  if (context.workspaceState.get(LAST_LAUNCH) === launch) return;
  void context.workspaceState.update(LAST_LAUNCH, launch);
  void surfaces.focus();
}

export async function deactivate(): Promise<void> {
  await running?.server.stop();
  await running?.storage.settled();
}
