import type * as vscode from "vscode";
import { Conversations } from "./conversations";
import { Documents } from "./documents";
import { Editor } from "./editor";
import { Review } from "./review";
import { Server } from "./server";
import { Surfaces } from "./surfaces";

/** The extension's long-lived parts. */
export class App {
  readonly editor = new Editor();
  readonly server: Server;
  readonly conversations: Conversations;
  readonly surfaces: Surfaces;
  readonly documents: Documents;
  readonly review: Review;

  constructor(readonly context: vscode.ExtensionContext) {
    this.server = new Server(context.extensionPath, (client) => this.editor.greet(client));
    this.conversations = new Conversations(this.server);
    this.surfaces = new Surfaces(this);
    this.documents = new Documents(this);
    this.review = new Review(this.server);
  }
}
