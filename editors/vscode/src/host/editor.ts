/** What the editor knows and does for the server: trust, unsaved files, diagnostics, the selection and previews. */

import { basename } from "node:path";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Attachment, DiagnosticsResult, FileRef, SelectionResult, UrlParams } from "../protocol.gen";
import { folders, isFile, realPath, samePath } from "./paths";

const SEVERITIES = ["error", "warning", "information", "hint"] as const;

export function fileAttachment(uri: vscode.Uri): Attachment {
  return { kind: "file", path: uri.fsPath, name: basename(uri.fsPath) };
}

export class Editor implements vscode.Disposable {
  private last = vscode.window.activeTextEditor;
  private readonly watcher = vscode.window.onDidChangeActiveTextEditor((editor) => {
    if (editor && isWritable(editor.document)) this.last = editor;
  });

  /** The editor of a file, saved or not, that had the focus last, as a chat in a tab takes it away. */
  get current(): vscode.TextEditor | undefined {
    return this.last && isWritable(this.last.document) && !this.last.document.isClosed
      ? this.last
      : undefined;
  }

  selection(): Attachment | undefined {
    if (!this.current || !isFile(this.current.document) || this.current.selection.isEmpty) return undefined;
    const { document, selection } = this.current;
    const startLine = selection.start.line + 1;
    const endLine = selection.end.line + (selection.end.character > 0 ? 1 : 0);
    return {
      kind: "selection",
      path: document.uri.fsPath,
      text: document.getText(selection),
      startLine,
      endLine,
    };
  }

  async insert(text: string): Promise<void> {
    if (!this.current) throw new Error("Open a file to insert this into.");
    const editor = await vscode.window.showTextDocument(this.current.document, this.current.viewColumn);
    await editor.edit((edit) => edit.replace(editor.selection, text));
  }

  /** Tells a new server how things stand, and keeps it told until the result is disposed of. */
  async greet(client: LanguageClient): Promise<vscode.Disposable> {
    let reported = "";
    const reportUnsaved = () => {
      const paths = unsaved().map(({ uri }) => uri.fsPath);
      if (reported === paths.join("\0")) return;
      reported = paths.join("\0");
      void client.sendNotification("oar/editor/unsaved", { paths });
    };
    const reportTrust = () => {
      const trust = { trusted: vscode.workspace.isTrusted, windowOnly: true };
      return Promise.allSettled(
        folders().map((folder) => client.sendRequest("oar/folder/trust", { folder, ...trust })),
      );
    };

    const listeners = vscode.Disposable.from(
      client.onRequest("oar/editor/diagnostics", diagnostics),
      client.onRequest("oar/editor/selection", (): SelectionResult => ({ selection: this.selection() })),
      client.onRequest("oar/editor/open", openPreview),
      client.onRequest("oar/editor/save", save),
      vscode.workspace.onDidChangeTextDocument(reportUnsaved),
      vscode.workspace.onDidOpenTextDocument(reportUnsaved),
      vscode.workspace.onDidSaveTextDocument(reportUnsaved),
      vscode.workspace.onDidCloseTextDocument(reportUnsaved),
      vscode.window.tabGroups.onDidChangeTabs(reportUnsaved),
      vscode.workspace.onDidGrantWorkspaceTrust(reportTrust),
      vscode.workspace.onDidChangeWorkspaceFolders(reportTrust),
    );
    reportUnsaved();
    await reportTrust();
    return listeners;
  }

  dispose(): void {
    this.watcher.dispose();
  }
}

function isWritable(document: vscode.TextDocument): boolean {
  return isFile(document) || document.isUntitled;
}

function unsaved(): (vscode.TextDocument | vscode.NotebookDocument)[] {
  const documents = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments];
  return documents.filter((document) => document.isDirty && isFile(document));
}

function diagnostics(): DiagnosticsResult {
  const files = vscode.languages.getDiagnostics().filter(([uri]) => isFile({ uri }));
  return {
    diagnostics: files.flatMap(([uri, found]) =>
      found.map(({ range, severity, message, source }) => ({
        path: uri.fsPath,
        line: range.start.line + 1,
        severity: SEVERITIES[severity],
        message,
        source,
      })),
    ),
  };
}

async function save({ path }: FileRef): Promise<object> {
  const wanted = await realPath(path);
  for (const document of unsaved()) {
    const same = samePath(await realPath(document.uri.fsPath), wanted);
    if (same && !(await document.save())) throw new Error(`${path} could not be saved.`);
  }
  return {};
}

export async function openFile(uri: vscode.Uri, line?: number): Promise<void> {
  const found = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
  if (!found) {
    // Agents often name a file without its folder. The space keeps a name such as `>x` or `task x` from listing commands.
    const query = ` ${basename(uri.fsPath)}${line ? `:${line}` : ""}`;
    await vscode.commands.executeCommand("workbench.action.quickOpen", query);
  } else if (found.type & vscode.FileType.Directory) {
    await vscode.commands.executeCommand("revealInExplorer", uri);
  } else {
    const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
    await vscode.commands.executeCommand("vscode.open", uri, { selection });
  }
}

export async function openPreview({ url }: UrlParams): Promise<object> {
  // On a remote host this forwards the port. Only the origin is given, as code-server would drop the rest.
  const inside = vscode.Uri.parse(url);
  const outside = await vscode.env.asExternalUri(inside.with({ path: "/", query: "", fragment: "" }));
  const address = outside.with({
    path: outside.path.replace(/\/$/, "") + inside.path,
    query: [outside.query, inside.query].filter(Boolean).join("&"),
    fragment: inside.fragment,
  });
  await vscode.commands.executeCommand("simpleBrowser.api.open", address, {
    viewColumn: vscode.window.tabGroups.activeTabGroup.activeTab
      ? vscode.ViewColumn.Beside
      : vscode.ViewColumn.Active,
    preserveFocus: true,
  });
  return {};
}
