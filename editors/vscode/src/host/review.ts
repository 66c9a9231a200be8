/** A turn's changes in the editor's diff views, and undoing them. */

import { basename, join } from "node:path";
import * as vscode from "vscode";
import type { Conversation, FileChange, Hunk, TurnRef, UndoParams, VersionsParams } from "../protocol.gen";
import { inert } from "./inert";
import type { Server } from "./server";

export const CHANGE_SCHEME = "oar-change";

interface Version extends VersionsParams {
  side: "before" | "after";
}

export class Review implements vscode.TextDocumentContentProvider {
  private readonly struck = vscode.window.createTextEditorDecorationType({
    textDecoration: "line-through",
    opacity: "0.6",
  });
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.struck,
      // `resourceScheme` would not do as the menus' condition: in a multi-file diff it is the whole diff's.
      vscode.window.onDidChangeActiveTextEditor((editor) =>
        vscode.commands.executeCommand(
          "setContext",
          "oar.inChange",
          editor?.document.uri.scheme === CHANGE_SCHEME,
        ),
      ),
      vscode.window.onDidChangeVisibleTextEditors(() => this.markUndone()),
      server.changed.event((topic) => topic === "changes" && this.markUndone()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const { side, ...file } = versionOf(uri);
    return (await this.server.request("oar/turn/versions", file))[side] ?? "";
  }

  /** Shows one file's diff, or without `path` every text file's. */
  async open({ id, folder, title }: Conversation, turnId: string, path?: string): Promise<void> {
    const turn = { conversationId: id, turnId };
    const version = (path: string, side: Version["side"]) =>
      vscode.Uri.file(join(folder, path)).with({
        scheme: CHANGE_SCHEME,
        query: JSON.stringify({ ...turn, path, side }),
      });

    if (path) {
      const name = `${basename(path)} (changes)`;
      return vscode.commands.executeCommand(
        "vscode.diff",
        version(path, "before"),
        version(path, "after"),
        name,
      );
    }
    const { files } = await this.server.request("oar/turn/changes", turn);
    const diffs = files
      .filter((file) => !file.binary && !file.skipped)
      .map(({ path, change }) => [
        vscode.Uri.file(join(folder, path)),
        change === "added" ? undefined : version(path, "before"),
        change === "deleted" ? undefined : version(path, "after"),
      ]);
    await vscode.commands.executeCommand("vscode.changes", `Changes: ${title}`, diffs);
  }

  async undo(params: UndoParams, redo: boolean): Promise<void> {
    const { conflicts } = await this.server.request(redo ? "oar/turn/redo" : "oar/turn/undo", params);
    this.server.changed.fire("changes");
    if (!conflicts.length) return;
    const message = `Left as it is, for unsaved or later changes in the same place: ${conflicts.join(", ")}`;
    void vscode.window.showWarningMessage(inert(message));
  }

  /** Undoes the hunk or the file under the cursor of a diff, or redoes it if it is undone. */
  async toggleAtCursor(scope: "hunk" | "file"): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== CHANGE_SCHEME) throw new Error("Put the cursor in a change first.");
    const { conversationId, turnId, path, side } = versionOf(editor.document.uri);
    const turn: TurnRef = { conversationId, turnId };
    const { files } = await this.server.request("oar/turn/changes", turn);
    const file = files.find((each) => each.path === path);
    if (!file) throw new Error(`The changes to ${path} are no longer kept.`);

    if (scope === "file" || file.change !== "modified")
      return this.undo({ ...turn, paths: [path] }, file.undone);
    const hunk = side === "after" ? hunkAt(file, editor.selection.active.line + 1) : undefined;
    if (!hunk) throw new Error("Put the cursor in a change, on the new side of the diff.");
    await this.undo({ ...turn, hunks: [hunk.id] }, hunk.undone);
  }

  /** A diff goes on showing what the turn did, so what has been undone since is struck out. */
  private markUndone(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document.uri.scheme !== CHANGE_SCHEME) continue;
      const { conversationId, turnId, path, side } = versionOf(editor.document.uri);
      if (side === "before") continue;
      this.server.request("oar/turn/changes", { conversationId, turnId }).then(
        ({ files }) => {
          const hunks = files.find((file) => file.path === path)?.hunks ?? [];
          editor.setDecorations(this.struck, hunks.filter((hunk) => hunk.undone).flatMap(undoneMarks));
        },
        () => undefined, // The conversation has been deleted, or the server is down and says so itself.
      );
    }
  }
}

function versionOf(uri: vscode.Uri): Version {
  return JSON.parse(uri.query) as Version;
}

/** The lines that the hunk added, and a word beside the first. One that only removed lines has just the word. */
function undoneMarks(hunk: Hunk): vscode.DecorationOptions[] {
  const lines = hunk.patch.split("\n").slice(1);
  const newSide = lines.filter((line) => /^[ +]/.test(line));
  const first = Math.max(newLines(hunk).start - 1, 0);
  const added = newSide.flatMap((line, index) =>
    line.startsWith("+") ? [new vscode.Range(first + index, 0, first + index, line.length - 1)] : [],
  );
  const changed = added[0]?.start.line ?? first + lines.findIndex((line) => line.startsWith("-"));
  const end = new vscode.Position(changed, Number.MAX_SAFE_INTEGER);
  const after = { contentText: "undone", margin: "0 0 0 2ch", fontStyle: "italic" };
  return [
    ...added.map((range) => ({ range })),
    { range: new vscode.Range(end, end), renderOptions: { after } },
  ];
}

function hunkAt({ hunks }: FileChange, line: number): Hunk | undefined {
  return hunks.findLast((hunk) => {
    const { start, length } = newLines(hunk);
    return start <= line && line < start + Math.max(1, length);
  });
}

/** A hunk's header gives its lines on the new side, context included. */
function newLines({ patch }: Hunk): { start: number; length: number } {
  const [, start, length = 1] = /^@@ \S+ \+(\d+)(?:,(\d+))?/.exec(patch) ?? [];
  return { start: Number(start), length: Number(length) };
}
