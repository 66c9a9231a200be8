/** The things done to a conversation that take a question first. */

import { join } from "node:path";
import * as vscode from "vscode";
import { relative } from "../format";
import type { Conversation, ForkParams, Preview } from "../protocol.gen";
import { report } from "./actions";
import type { App } from "./app";
import { openPreview } from "./editor";
import { inert } from "./inert";
import { folders } from "./paths";

const REMOVE = { iconPath: new vscode.ThemeIcon("close"), tooltip: "Remove" };

interface Answer<T> {
  item?: T;
  typed: string;
}

/** Asks only in a multi-root workspace. */
export async function pickFolder(placeHolder: string): Promise<string | undefined> {
  const [first, second] = folders();
  if (!first) throw new Error("Open a folder first: it is where the agent works.");
  return second ? (await vscode.window.showWorkspaceFolderPick({ placeHolder }))?.uri.fsPath : first;
}

export async function rename(app: App, { id, title: value }: Conversation): Promise<void> {
  const title = await vscode.window.showInputBox({ title: "Rename Conversation", value });
  if (title) await app.server.request("oar/conversation/update", { conversationId: id, title });
}

export async function remove(app: App, { id, title }: Conversation): Promise<void> {
  const detail = "Its transcript and undo history are deleted for good. Your files stay as they are.";
  if (await vscode.window.showWarningMessage(`Delete “${title}”?`, { modal: true, detail }, "Delete")) {
    await app.server.request("oar/conversation/delete", { conversationId: id });
  }
}

export async function compact(app: App, { id }: Conversation): Promise<void> {
  const focus = await vscode.window.showInputBox({
    title: "Compact",
    prompt: "What should the summary keep? Optional.",
  });
  if (focus === undefined) return;
  await app.server.request("oar/conversation/compact", { conversationId: id, focus: focus || undefined });
}

export async function fork(app: App, { id }: Conversation, from: Partial<ForkParams> = {}): Promise<void> {
  const { conversation } = await app.server.request("oar/conversation/fork", { ...from, conversationId: id });
  await app.surfaces.open(conversation.id);
}

export async function continueWith(app: App, conversation: Conversation): Promise<void> {
  const choices = app.server.request("oar/provider/list", {}).then(({ providers }) =>
    providers
      .filter(({ id, capabilities }) => capabilities.agent && id !== conversation.provider)
      .sort((a, b) => Number(b.ready) - Number(a.ready))
      .map((provider) => ({
        label: inert(provider.name),
        description: inert(provider.status),
        iconPath: new vscode.ThemeIcon(provider.ready ? "pass" : "circle-large"),
        provider,
      })),
  );
  const { provider } = (await vscode.window.showQuickPick(choices, { title: "Continue with…" })) ?? {};
  if (provider?.ready) await fork(app, conversation, { provider: provider.id });
  else if (provider) app.surfaces.openPage({ page: "settings", id: provider.page });
}

export async function exportTo(app: App, { id, folder }: Conversation): Promise<void> {
  const formats = [
    { label: "Markdown", format: "markdown" },
    { label: "JSON", format: "json" },
  ] as const;
  const picked = await vscode.window.showQuickPick(formats, { title: "Export Conversation" });
  if (!picked) return;
  const { text, fileName } = await app.server.request("oar/conversation/export", {
    conversationId: id,
    format: picked.format,
  });
  const uri = await vscode.window.showSaveDialog({
    title: "Export To",
    defaultUri: vscode.Uri.file(join(folder, fileName)),
  });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
  await vscode.window.showTextDocument(uri);
}

export async function relink(app: App, { id, folder }: Conversation): Promise<void> {
  const [found] =
    (await vscode.window.showOpenDialog({
      title: `Where is ${folder} now?`,
      defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
      canSelectFiles: false,
      canSelectFolders: true,
    })) ?? [];
  if (found)
    await app.server.request("oar/conversation/update", { conversationId: id, folder: found.fsPath });
}

export async function trust(app: App, { folder }: Conversation): Promise<void> {
  if (!vscode.workspace.isTrusted) return vscode.commands.executeCommand("workbench.trust.manage");
  // Workspace trust does not cover a conversation whose folder is not open in this window.
  const { question = `Trust ${folder}?` } = await app.server.request("oar/folder/status", { folder });
  if (await vscode.window.showWarningMessage(question, { modal: true }, "Trust")) {
    await app.server.request("oar/folder/trust", { folder, trusted: true, windowOnly: true });
  }
}

export async function preview(app: App, { id: conversationId }: Conversation): Promise<void> {
  const { previews } = await app.server.request("oar/preview/list", { conversationId });
  const pick = quickPick<vscode.QuickPickItem & { preview?: Preview }>(
    "Preview",
    "A port or a folder, such as 3000 or dist",
  );
  let open = previews.map((each) => ({
    label: inert(each.label),
    description: inert(each.url),
    buttons: [REMOVE],
    preview: each,
  }));
  // What is typed is an entry too, or Enter on "80" would pick the open preview of 8080.
  const list = () => {
    const label = inert(pick.value.trim());
    const isNew = label && !open.some((each) => each.label === label);
    pick.items = isNew ? [{ label, description: "New preview", alwaysShow: true }, ...open] : open;
  };
  list();
  pick.onDidChangeValue(list);
  pick.onDidTriggerItemButton(({ item }) => {
    open = open.filter((each) => each !== item);
    list();
    app.server
      .request("oar/preview/close", { conversationId, preview: item.preview!.id })
      .catch((error) => report(app, error));
  });
  const answer = await accepted(pick);
  if (answer?.item?.preview) await openPreview(answer.item.preview);
  else if (answer?.typed)
    await app.server.request("oar/preview/open", { conversationId, target: answer.typed });
}

export async function rules(app: App): Promise<void> {
  const folder = app.surfaces.current?.folder ?? (await pickFolder("Whose rules?"));
  if (!folder) return;
  const { rules } = await app.server.request("oar/rule/list", { folder });
  const hint = rules.length
    ? "Allowed without asking in this folder"
    : "No rules yet. Always allow on a card adds one";
  const pick = quickPick<{ label: string; ruleId: number }>("Approval Rules", hint);
  pick.items = rules.map(({ id, label }) => ({ label: inert(label), ruleId: id, buttons: [REMOVE] }));
  pick.onDidTriggerItemButton(({ item }) =>
    app.server.request("oar/rule/remove", { ruleId: item.ruleId }).then(
      () => (pick.items = pick.items.filter((each) => each !== item)),
      (error) => report(app, error),
    ),
  );
  await accepted(pick);
}

/** Lists the recent conversations, and searches them all as the user types. */
export async function search(app: App): Promise<void> {
  const recent = (await app.conversations.load()).map(({ id, title, providerName, updatedAt }) => ({
    label: inert(title),
    description: inert(`${providerName} · ${relative(updatedAt)}`),
    conversationId: id,
  }));
  const pick = quickPick<{ label: string; conversationId: string; itemId?: string }>(
    "Conversations",
    "Search every conversation",
  );
  pick.items = recent;
  pick.onDidChangeValue(async (query) => {
    pick.busy = true;
    const found = query.trim()
      ? await app.server
          .request("oar/conversation/search", { query })
          .catch((error) => void report(app, error))
      : undefined;
    if (pick.value !== query) return;
    const hits = (found?.hits ?? []).map((hit) => ({
      ...hit,
      label: inert(hit.title),
      detail: inert(hit.snippet),
      alwaysShow: true,
    }));
    pick.items = [...recent, ...hits];
    pick.busy = false;
  });
  const chosen = (await accepted(pick))?.item;
  if (chosen) await app.surfaces.open(chosen.conversationId, chosen.itemId);
}

function quickPick<T extends vscode.QuickPickItem>(title: string, placeholder: string): vscode.QuickPick<T> {
  return Object.assign(vscode.window.createQuickPick<T>(), { title, placeholder });
}

/** Reads the answer as it is given: new entries that arrive just afterwards clear the selection. */
function accepted<T extends vscode.QuickPickItem>(pick: vscode.QuickPick<T>): Promise<Answer<T> | undefined> {
  return new Promise<Answer<T> | undefined>((resolve) => {
    pick.onDidAccept(() => resolve({ item: pick.selectedItems[0], typed: pick.value.trim() }));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  }).finally(() => pick.dispose());
}
