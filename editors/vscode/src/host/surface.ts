/** One webview, in the side bar or in a tab: its page, and the messages to and from it. */

import * as vscode from "vscode";
import { describe, type Calls, type ToHost, type ToWebview, type View } from "../bridge";
import type { Conversation } from "../protocol.gen";
import type { App } from "./app";
import { calls } from "./calls";

export class Surface {
  view?: View;
  /** The conversation on show, as last heard of. */
  conversation?: Conversation;
  focused = false;
  /** Messages for a page that has yet to load. */
  private held?: ToWebview[] = [];
  private readonly calls: Calls;
  private closed = false;

  constructor(
    private readonly app: App,
    readonly frame: vscode.WebviewView | vscode.WebviewPanel,
  ) {
    const root = vscode.Uri.joinPath(app.context.extensionUri, "dist", "webview");
    this.calls = calls(app, this);
    frame.webview.options = { enableScripts: true, localResourceRoots: [root] };
    frame.webview.html = page(frame.webview, root);
    frame.webview.onDidReceiveMessage((message: ToHost) => this.receive(message));
    frame.onDidDispose(() => (this.closed = true));
  }

  get conversationId(): string | undefined {
    return this.view?.page === "chat" ? this.view.conversationId : undefined;
  }

  show(view: View): void {
    this.view = view;
    this.post({ type: "view", view });
  }

  reveal(): void {
    if ("reveal" in this.frame) this.frame.reveal();
    else this.frame.show();
    this.revealed();
  }

  /** VS Code now and then drops the keyboard on its way in. A page that has yet to load would take it too late. */
  revealed(): void {
    if (!this.held) this.post({ type: "revealed" });
  }

  post(message: ToWebview): void {
    if (this.held) this.held.push(message);
    else if (!this.closed) void this.frame.webview.postMessage(message);
  }

  private async receive(message: ToHost): Promise<void> {
    if (message.type === "focus") {
      this.focused = message.focused;
      return this.app.surfaces.focusMoved(this);
    }
    if (message.type === "ready") {
      // A page also loads afresh when its view is dragged elsewhere.
      const backlog = this.held ?? (this.view ? [{ type: "view", view: this.view } as const] : []);
      this.held = undefined;
      this.post({ type: "status", status: this.app.server.status });
      for (const each of backlog) this.post(each);
      return;
    }
    try {
      const result = await (this.calls[message.name] as (...args: unknown[]) => unknown)(...message.args);
      this.post({ type: "answer", id: message.id, result });
    } catch (error) {
      this.post({ type: "answer", id: message.id, refusal: describe(error) });
    }
  }
}

/** Only our own bundle can load. Media comes as bytes from the extension host, hence `blob:`. */
function page(webview: vscode.Webview, root: vscode.Uri): string {
  const nonce = crypto.randomUUID();
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(root, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "img-src blob:",
    "media-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <link rel="stylesheet" href="${asset("main.css")}">
      </head>
      <body><div id="root"></div><script nonce="${nonce}" src="${asset("main.js")}"></script></body>
    </html>`;
}
