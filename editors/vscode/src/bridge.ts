/** What the extension host and a webview say to each other. */

import type {
  Action,
  Attachment,
  ChatIntent,
  ErrorCode,
  EventParams,
  ClientRequests,
  UndoParams,
} from "./protocol.gen";

export type Method = keyof ClientRequests;
export type Params<M extends Method> = ClientRequests[M]["params"];
export type Result<M extends Method> = ClientRequests[M]["result"];

/** What a webview shows. */
export type View =
  | { page: "chat"; conversationId: string; itemId?: string }
  | { page: "settings"; id?: string }
  | { page: "usage"; provider?: string }
  | { page: "noFolder" };

export interface ServerStatus {
  /** How many servers have come up. What was read from an earlier one is stale. */
  starts: number;
  problem?: string;
}

export type Output = { itemId: string } | { taskId: string };

export interface WebviewState {
  view?: View;
}

export interface Answer {
  picked: string[];
  text: string;
}

/** What has been filled in on a card. */
export interface CardDraft {
  itemId: string;
  comment?: string;
  /** By the question's id. */
  answers?: [string, Answer][];
}

/** A waiting message that is being reworded. */
export interface QueueEdit {
  itemId: string;
  original: string;
  wording: string;
}

/** All that the user has written in a chat and not sent. */
export interface DraftContent {
  text: string;
  attachments: Attachment[];
  cards: CardDraft[];
  edits: QueueEdit[];
}

export interface KeptDraft extends DraftContent {
  /** The server does not have this text yet. */
  unsaved: boolean;
}

/** What a webview can ask of the editor. Paths and ids are those of the conversation that it shows. */
export interface Calls {
  request(method: Method, params: object): Promise<unknown>;
  /** Subscribes to the conversation. */
  openChat(conversationId: string): Promise<KeptDraft>;
  keepDraft(conversationId: string, change: Partial<DraftContent>): Promise<void>;
  run(
    command: "restart" | "showLog" | "serverSetting" | "openFolder" | "settings" | "usage" | "compact",
  ): unknown;
  act(action: Action): unknown;
  report(refusal: RefusalData): unknown;
  prompt(title: string, value: string): PromiseLike<string | undefined>;
  copy(text: string): unknown;
  insert(text: string): unknown;
  openFile(path: string, line?: number): unknown;
  openOutput(output: Output, title: string): unknown;
  readMedia(path: string): PromiseLike<Uint8Array>;
  /** Without `uris`, asks which files. */
  attach(uris?: string[]): Promise<Attachment[]>;
  saveImage(itemId: string): unknown;
  editPlan(itemId: string, text: string): unknown;
  resetPlan(itemId: string, text: string): unknown;
  editedPlan(itemId: string): Promise<string | undefined>;
  review(turnId: string, path?: string): unknown;
  undo(params: UndoParams, redo: boolean): unknown;
  fork(turnId: string): unknown;
}

export type ToHost =
  | { type: "ready" }
  | { type: "focus"; focused: boolean }
  | { type: "call"; id: number; name: keyof Calls; args: unknown[] };

export type ToWebview =
  | { type: "answer"; id: number; result?: unknown; refusal?: RefusalData }
  | { type: "status"; status: ServerStatus }
  | { type: "view"; view: View }
  | { type: "event"; params: EventParams }
  | { type: "draft"; conversationId: string; change: Partial<DraftContent> }
  | { type: "intent"; intent: ChatIntent }
  | { type: "revealed" }
  | { type: "focus"; target: "composer" | "card" }
  | { type: "plan"; itemId: string; text: string }
  | { type: "changed"; topic: Topic };

export type Topic = "providers" | "usage" | "changes";

export interface RefusalData {
  message: string;
  /** `declined`: the user said no to a confirmation. `serverDown`: the request got no answer. */
  code?: ErrorCode | "declined" | "serverDown";
  actions?: Action[];
}

/** A failure that is fit to show, with the buttons that mend it. */
export class Refusal extends Error {
  constructor(readonly data: RefusalData) {
    super(data.message);
  }
}

export function describe(error: unknown): RefusalData {
  if (error instanceof Refusal) return error.data;
  return { message: error instanceof Error ? error.message : String(error) };
}
