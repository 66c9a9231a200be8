/** The files that the extension keeps for each conversation, in the folder that the server deletes with it. */

import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Server } from "./server";

/** Carries out one operation at a time, so a read sees every write that was asked for before it. */
export class Storage {
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly server: Server) {
    // A write that was on its way would bring the folder back.
    server.listChanged.event(({ conversationId, conversation }) => {
      if (!conversation && server.drafts)
        this.remove(this.path(conversationId)).catch((error: Error) => server.log.error(error));
    });
  }

  path(conversationId: string, ...names: string[]): string {
    if (!this.server.drafts) throw new Error("The oar-ls server has not started.");
    return join(this.server.drafts, conversationId, ...names);
  }

  read(path: string): Promise<string | undefined> {
    return this.inTurn(() =>
      readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOENT") throw error;
        return undefined;
      }),
    );
  }

  write(path: string, text: string): Promise<void> {
    return this.inTurn(async () => {
      const partial = `${path}.${process.pid}`;
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(partial, text, { mode: 0o600 });
      await rename(partial, path);
    });
  }

  remove(path: string): Promise<void> {
    return this.inTurn(() => rm(path, { recursive: true, force: true }));
  }

  async settled(): Promise<void> {
    await this.last;
  }

  private inTurn<T>(operation: () => Promise<T>): Promise<T> {
    const result = this.last.then(operation);
    this.last = result.catch(() => undefined);
    return result;
  }
}
