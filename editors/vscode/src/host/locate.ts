/** Finds the server, even when the editor was started from an icon with a bare PATH. */

import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import * as vscode from "vscode";
import which from "which";

const USUAL_PLACES = [join(homedir(), ".local", "bin"), "/opt/homebrew/bin", "/usr/local/bin"];

export type Command = [program: string, ...args: string[]];

export async function locateServer(extensionPath: string): Promise<Command> {
  // A relative entry would let the current folder supply the program.
  const inherited = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const folders = [...new Set([...inherited, ...USUAL_PLACES])];
  const find = (name: string) => which(name, { path: folders.join(delimiter), nothrow: true });

  const setting = vscode.workspace.getConfiguration("oar").get("server.path", "").trim();
  if (setting) {
    const program = await find(setting.replace(/^~(?=[/\\])/, homedir()));
    if (program) return [program];
    throw new Error(`The setting oar.server.path names ${setting}, which is not a program that can be run.`);
  }

  const installer = await installedBy(extensionPath);
  if (installer && (await find(installer[0]))) return installer;
  const program = await find("oar-ls");
  if (program) return [program];
  throw new Error(
    `oar-ls was not found in ${folders.join(", ")}. Install it on this machine and run ` +
      "“oar-ls install vscode”, or name it in the setting oar.server.path.",
  );
}

/** `oar-ls install vscode` leaves its own command line in the extension's folder. */
function installedBy(extensionPath: string): Promise<Command | undefined> {
  return readFile(join(extensionPath, "server.json"), "utf8").then(
    (text) => (JSON.parse(text) as { command: Command }).command,
    () => undefined,
  );
}
