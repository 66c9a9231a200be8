/** The connection to oar-ls: starting it, typed requests, and its notifications as events. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import type { Writable } from "node:stream";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  ErrorCodes,
  LanguageClient,
  ResponseError,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import {
  describe,
  Refusal,
  type Method,
  type Params,
  type Result,
  type ServerStatus,
  type Topic,
} from "../bridge";
import { PROTOCOL_VERSION, type ErrorData, type EventParams, type ListChange } from "../protocol.gen";
import { locateServer, type Command } from "./locate";

/** What the connection itself fails a request with. */
const UNANSWERED: number[] = [
  ErrorCodes.MessageWriteError,
  ErrorCodes.PendingResponseRejected,
  ErrorCodes.ConnectionInactive,
];

export class Server {
  readonly log = vscode.window.createOutputChannel("Oar", { log: true });
  readonly statusChanged = new vscode.EventEmitter<ServerStatus>();
  readonly event = new vscode.EventEmitter<EventParams>();
  readonly listChanged = new vscode.EventEmitter<ListChange>();
  readonly changed = new vscode.EventEmitter<Topic>();
  status: ServerStatus = { starts: 0 };
  /** Where the last server that came up has clients keep what is unsent. */
  drafts?: string;
  private running?: { client: LanguageClient; input: Writable };
  private connection?: Promise<LanguageClient>;

  /** `greet` tells each new server about the editor, before anything else is asked of it. */
  constructor(
    private readonly extensionPath: string,
    private readonly greet: (client: LanguageClient) => Promise<vscode.Disposable>,
  ) {}

  /** Starts the server on first use. */
  connect(): Promise<LanguageClient> {
    return (this.connection ??= this.start());
  }

  /** Where the server wants a confirmation, puts its question to the user and sends the request again. */
  async request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    const client = await this.connect();
    try {
      return await client.sendRequest<Result<M>>(method, params);
    } catch (error) {
      if (!(error instanceof ResponseError) || UNANSWERED.includes(error.code)) {
        this.log.warn(`${method}: ${describe(error).message}`);
        throw new Refusal({ message: "The oar-ls server stopped before it answered.", code: "serverDown" });
      }
      const data = error.data as ErrorData | undefined;
      if (data?.code !== "confirmationNeeded") throw new Refusal({ message: error.message, ...data });
      const [question = "", ...rest] = error.message.split("\n");
      const detail = rest.join("\n").trim();
      if (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Continue")) {
        return this.request(method, { ...params, confirmed: true });
      }
      throw new Refusal({ message: error.message, code: "declined" });
    }
  }

  async restart(): Promise<void> {
    // A start that is under way fails once its server is let go of.
    const ended = Promise.allSettled([this.stop(), this.connection]);
    // One that had not spawned yet goes through, and is let go of afterwards.
    this.connection = ended.then(() => this.stop()).then(() => this.start());
    await this.connection.catch(() => undefined); // `status` has the reason.
  }

  /** The server decides when to exit: a running turn goes on without us. */
  async stop(): Promise<void> {
    const { client, input } = this.running ?? {};
    this.running = undefined;
    await client?.dispose().catch(() => undefined);
    input?.end();
  }

  private async start(): Promise<LanguageClient> {
    try {
      const client = await this.launch(await locateServer(this.extensionPath));
      this.setStatus({ starts: this.status.starts + 1 });
      return client;
    } catch (error) {
      await this.stop();
      throw this.fail(describe(error).message);
    }
  }

  private async launch([program, ...args]: Command): Promise<LanguageClient> {
    // Detached, to outlive a reload. Not in the workspace, whose files Python could import.
    const child = spawn(program, args, { cwd: homedir(), detached: true, windowsHide: true });
    await once(child, "spawn");
    let lastWords = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      lastWords = text.trim().split("\n").pop() || lastWords;
      this.log.append(text);
    });
    const exited = once(child, "close").then(([code, signal]) =>
      `The oar-ls server stopped (${signal ?? `exit code ${code}`}). ${lastWords}`.trim(),
    );

    const streams = { reader: child.stdout, writer: child.stdin, detached: true };
    const client = new QuietClient("oar", "Oar", () => Promise.resolve(streams), {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: { editor: true },
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
    });
    this.running = { client, input: child.stdin };
    client.onNotification("oar/event", (params: EventParams) => this.event.fire(params));
    client.onNotification("oar/conversation/changed", (change: ListChange) => this.listChanged.fire(change));
    client.onNotification("oar/provider/changed", () => this.changed.fire("providers"));
    client.onNotification("oar/usage/changed", () => this.changed.fire("usage"));

    await client.start().catch(async (error: unknown) => {
      child.stdin.end();
      throw error instanceof ResponseError && error.data ? error : new Error(await exited);
    });
    this.drafts = checkProtocol(client).drafts;
    const greeting = await this.greet(client);
    client.onDidChangeState(() => void greeting.dispose());
    void exited.then((problem) => {
      if (this.running?.client !== client) return;
      this.connection = Promise.reject(this.fail(problem));
      this.connection.catch(() => undefined);
    });
    return client;
  }

  private fail(problem: string): Error {
    this.log.error(problem);
    this.setStatus({ starts: this.status.starts, problem });
    return new Refusal({ message: problem, code: "serverDown" });
  }

  private setStatus(status: ServerStatus): void {
    this.statusChanged.fire((this.status = status));
  }
}

/** Logs its errors without pop-ups of its own, as ours come with the fix. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

interface Handshake {
  protocol: number;
  drafts: string;
}

function checkProtocol(client: LanguageClient): Handshake {
  const { oar } = (client.initializeResult?.capabilities.experimental ?? {}) as { oar?: Handshake };
  const theirs = oar?.protocol ?? 0;
  if (oar && theirs === PROTOCOL_VERSION) return oar;
  const fix =
    theirs > PROTOCOL_VERSION ? "Run “oar-ls install vscode” and reload the window." : "Upgrade oar-ls.";
  throw new Error(
    `The server speaks protocol ${theirs} and this extension speaks ${PROTOCOL_VERSION}. ${fix}`,
  );
}
