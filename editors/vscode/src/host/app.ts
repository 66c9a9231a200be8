import type * as vscode from "vscode";
import { Conversations } from "./conversations";
import { Drafts } from "./drafts";
import { Editor } from "./editor";
import { Outputs } from "./outputs";
import { Plans } from "./plans";
import { Review } from "./review";
import { Server } from "./server";
import { Storage } from "./storage";
import { Surfaces } from "./surfaces";

/** The extension's long-lived parts. */
export class App {
  readonly editor = new Editor();
  readonly server: Server;
  readonly storage: Storage;
  readonly conversations: Conversations;
  readonly drafts: Drafts;
  readonly plans: Plans;
  readonly outputs: Outputs;
  readonly review: Review;
  readonly surfaces: Surfaces;

  constructor(readonly context: vscode.ExtensionContext) {
    this.server = new Server(context.extensionPath, (client) => this.editor.greet(client));
    this.storage = new Storage(this.server);
    this.conversations = new Conversations(this.server);
    this.drafts = new Drafts(this.server, this.storage);
    this.plans = new Plans(this.storage);
    this.outputs = new Outputs(this.server);
    this.review = new Review(this.server);
    this.surfaces = new Surfaces(this);
  }
}
