/** The workspace's folders, and paths as the server names them. */

import { realpath } from "node:fs/promises";
import { relative } from "node:path";
import * as vscode from "vscode";

export function folders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(isFile).map((folder) => folder.uri.fsPath);
}

export function isFile({ uri }: { uri: vscode.Uri }): boolean {
  return uri.scheme === "file";
}

/** The server names files and folders with their links resolved. */
export function realPath(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

/** On Windows, case does not count. */
export function samePath(one: string, other: string): boolean {
  return relative(one, other) === "";
}
