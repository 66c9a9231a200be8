// Generated from oar_ls/protocol by `python -m oar_ls.protocol.generate`. Do not edit.

export const PROTOCOL_VERSION = 1;

/** The code of an error whose `data` is an `ErrorData`. */
export const REQUEST_FAILED = -32803;

export interface ClientRequests {
  /** Makes a conversation and subscribes to it. A `snapshot` event follows. */
  "oar/conversation/create": { params: CreateParams; result: ConversationResult };
  /** Subscribes to a conversation. A `snapshot` event follows. */
  "oar/conversation/open": { params: ConversationRef; result: OpenResult };
  /** Ends the subscription. A running turn goes on. */
  "oar/conversation/close": { params: ConversationRef; result: Empty };
  /** Lists conversations, a page at a time. */
  "oar/conversation/list": { params: ListParams; result: ListResult };
  /** Reads the page before an `olderCursor`. */
  "oar/conversation/history": { params: HistoryParams; result: HistoryResult };
  /** Searches every conversation. The newest hits come first. */
  "oar/conversation/search": { params: SearchParams; result: SearchResult };
  /** Renames, archives, relinks or marks as read, or sets a picker. */
  "oar/conversation/update": { params: UpdateParams; result: Empty };
  /** Stops a conversation and deletes it, with the files that we keep for it. */
  "oar/conversation/delete": { params: ConversationRef; result: Empty };
  /** Returns the whole conversation as a document. */
  "oar/conversation/export": { params: ExportParams; result: ExportResult };
  /** Fork and Continue with…: makes a conversation seeded from this one, and subscribes to it. */
  "oar/conversation/fork": { params: ForkParams; result: ConversationResult };
  /** Starts `/compact`. */
  "oar/conversation/compact": { params: CompactParams; result: Empty };
  /** The pickers and banners to draw. Ask again when a picked value or `started` changes, and on `oar/provider/changed`. */
  "oar/composer/describe": { params: ConversationRef; result: ComposerResult };
  /** Keeps unsent text, which `oar/conversation/open` returns. Sending clears it. */
  "oar/composer/saveDraft": { params: DraftParams; result: Empty };
  /** Completes the `/command` or `@mention` at the end of the text before the cursor. */
  "oar/composer/complete": { params: ComposerText; result: CompletionResult };
  /** What the mentions in a draft would attach. */
  "oar/composer/mentions": { params: ComposerText; result: MentionsResult };
  /** Stores a message and answers at once. After an error nothing was stored: keep the draft. */
  "oar/turn/send": { params: SendParams; result: SendResult };
  /** Ends the running turn and holds the queue. */
  "oar/turn/stop": { params: ConversationRef; result: Empty };
  /** Takes up the last turn again, after it failed, paused or was interrupted. */
  "oar/turn/retry": { params: RetryParams; result: Empty };
  /** The files that a turn changed. */
  "oar/turn/changes": { params: TurnRef; result: ChangesResult };
  /** One of those files before and after the turn, for a diff view. */
  "oar/turn/versions": { params: VersionsParams; result: VersionsResult };
  /** Undoes a turn, some of its files or some of its hunks. */
  "oar/turn/undo": { params: UndoParams; result: UndoResult };
  /** Puts back what was undone. */
  "oar/turn/redo": { params: UndoParams; result: UndoResult };
  /** Changes the text of a waiting message. */
  "oar/queue/edit": { params: EditParams; result: Empty };
  /** Moves a waiting message. */
  "oar/queue/move": { params: MoveParams; result: Empty };
  /** Withdraws a waiting message. */
  "oar/queue/cancel": { params: ItemRef; result: Empty };
  /** Lets a held queue go on. */
  "oar/queue/resume": { params: ConversationRef; result: Empty };
  /** Sends an `undelivered` message again. */
  "oar/queue/resend": { params: ItemRef; result: Empty };
  /** Answers a pending card. The first answer wins; a later one gets `cardClosed`. */
  "oar/card/answer": { params: AnswerParams; result: Empty };
  /** Reads a tool's whole output, a page at a time. */
  "oar/item/output": { params: ItemOutputParams; result: OutputPage };
  /** Copies an `image` item into the conversation's folder. To edit one, attach its path to a message. */
  "oar/item/saveImage": { params: SaveImageParams; result: FileRef };
  /** Stops a background shell or one subagent. */
  "oar/task/stop": { params: TaskRef; result: Empty };
  /** Reads a shell's console, a page at a time. */
  "oar/task/output": { params: TaskOutputParams; result: OutputPage };
  /** Probes a port or serves a folder, and has the editor open it. */
  "oar/preview/open": { params: PreviewParams; result: Preview };
  /** Lists the conversation's previews. */
  "oar/preview/list": { params: ConversationRef; result: PreviewsResult };
  /** Closes previews. */
  "oar/preview/close": { params: ClosePreviewParams; result: Empty };
  /** Whether a folder is trusted, and whether to ask. */
  "oar/folder/status": { params: FolderRef; result: TrustStatus };
  /** Lets a folder's own hooks, MCP servers and agent settings load, or withdraws that. */
  "oar/folder/trust": { params: TrustParams; result: Empty };
  /** Lists a folder's approval rules. */
  "oar/rule/list": { params: FolderRef; result: RulesResult };
  /** Forgets an approval rule. */
  "oar/rule/remove": { params: RuleRef; result: Empty };
  /** Lists the providers, in settings order. */
  "oar/provider/list": { params: Empty; result: ProvidersResult };
  /** Changes a provider's settings. */
  "oar/provider/configure": { params: ConfigureParams; result: ProviderResult };
  /** The settings pages. */
  "oar/provider/settings": { params: Empty; result: SettingsResult };
  /** Starts an install or a sign-in. It shows as the `job` of the provider's settings page. */
  "oar/job/start": { params: StartJobParams; result: JobRef };
  /** Gives a job the line that it is waiting for. */
  "oar/job/input": { params: JobInputParams; result: Empty };
  /** Ends a running job, or clears a finished one. */
  "oar/job/stop": { params: JobRef; result: Empty };
  /** The last reading of each provider's usage, and the overview. */
  "oar/usage/read": { params: UsageParams; result: UsageResult };
}

export interface ClientNotifications {
  /** The set of files with unsaved changes has changed. */
  "oar/editor/unsaved": UnsavedParams;
}

export interface ServerRequests {
  /** The editor's diagnostics. */
  "oar/editor/diagnostics": { params: Empty; result: DiagnosticsResult };
  /** The last selection in a file. */
  "oar/editor/selection": { params: Empty; result: SelectionResult };
  /** Saves a file's unsaved changes, as the user has just agreed to, so that an agent's edit lands on top. */
  "oar/editor/save": { params: FileRef; result: Empty };
  /** Opens a preview in the editor's browser. */
  "oar/editor/open": { params: UrlParams; result: Empty };
}

export interface ServerNotifications {
  /** A change to a conversation that this client has open. */
  "oar/event": EventParams;
  /** Any conversation's title, state or place in the list has changed. */
  "oar/conversation/changed": ListChange;
  /** A provider's settings, status, models or job have changed, in any window. */
  "oar/provider/changed": Empty;
  /** There is a newer reading. Fetch it with `refresh: false`. */
  "oar/usage/changed": Empty;
}

/** On `confirmationNeeded`, put the message to the user and, on a yes, send again with `confirmed: true`. */
export type ErrorCode = "notFound" | "invalid" | "busy" | "unsupported" | "confirmationNeeded" | "unknownCommand" | "providerLocked" | "cardClosed" | "attachmentMissing" | "attachmentRefused" | "outsideFolder" | "tooLarge" | "unreachable" | "settings" | "storage";

export type Event = SnapshotEvent | ConversationEvent | TurnEvent | ItemEvent | TaskEvent | AppendEvent;

export type FailureCode = "programMissing" | "signedOut" | "notConfigured" | "badKey" | "noBalance" | "capReached" | "usageLimit" | "rateLimited" | "overloaded" | "unreachable" | "badModel" | "folderMissing" | "untrusted" | "sessionLost" | "crashed" | "other";

export type ItemKind = "user" | "reply" | "thought" | "tool" | "subagent" | "image" | "card" | "notice";

/** The first five are a user message's: draw `queued` ones apart, as the queue, and hide `cancelled` ones. The last three are a card's. */
export type ItemStatus = "queued" | "sending" | "delivered" | "undelivered" | "cancelled" | "running" | "completed" | "failed" | "denied" | "stopped" | "interrupted" | "pending" | "answered" | "expired";

export type JobKind = "install" | "update" | "nativeInstall" | "signIn" | "signOut";

/** What an agent may do without asking, from least to most. */
export type Mode = "plan" | "ask" | "agent" | "autopilot";

export type TaskStatus = "running" | "completed" | "failed" | "stopped";

/** `internal` touches nothing of the user's. `other` is an MCP tool, or one that we do not know. */
export type ToolKind = "read" | "edit" | "command" | "network" | "subagent" | "internal" | "other";

/** `waiting` is for a card. `paused` is for a usage limit, and has a `failure`. `interrupted` lost its server. */
export type TurnStatus = "running" | "waiting" | "paused" | "completed" | "stopped" | "interrupted" | "failed";

/** A button. Exactly one of the optional fields is set, and says what pressing it does. */
export interface Action {
  id: string;
  label: string;
  request?: Call;
  /** An address to open in the user's browser. */
  url?: string;
  /** The id of the settings page to show. Empty for the list of pages. */
  settings?: string;
  /** A program and its arguments, to run in the editor's terminal in the conversation's folder. */
  terminal?: string[];
  /** Something that the client has to ask the user about first. */
  command?: "continueWith" | "relink" | "trust";
}

export interface AnswerParams {
  conversationId: string;
  itemId: string;
  /** Choice ids. On a card with one question, that question's. */
  choices?: string[];
  /** The reason for `deny`, the comments or edited plan for `revise`, or a lone question's free text. */
  text?: string;
  /** By question id: choice ids or free text. An empty object declines to answer. */
  answers?: Record<string, string | string[]>;
}

/** Adds to an item's `text`. Ignore it if the item is not loaded: the finished item overrides. */
export interface AppendEvent {
  type: "append";
  itemId: string;
  text: string;
}

/** A file or a piece of editor state that goes with a message. */
export interface Attachment {
  kind?: "file" | "selection" | "diagnostics" | "diff";
  /** Absolute, or relative to the conversation's folder. */
  path?: string;
  /** What to call it. Always set on a stored message. */
  name?: string;
  mimeType?: string;
  /** Base64 content, for something pasted. The server saves it, and stores the `path` instead. */
  data?: string;
  /** The selected or unsaved text, in place of what is on disk. */
  text?: string;
  /** Counted from 1. */
  startLine?: number;
  endLine?: number;
}

/** Something to know before sending. */
export interface Banner {
  text: string;
  actions: Action[];
}

/** A request for the client to send as it stands. */
export interface Call {
  method: string;
  params: Record<string, unknown>;
}

/** What a provider can do, on its present engine and model. */
export interface Capabilities {
  /** `instruction`: the agent is told the mode, and nothing holds it to it. */
  modes: "enforced" | "instruction" | "none";
  /** Works in the conversation's folder, so it has changes, undo and our agent tools. */
  local: boolean;
  /** Converses, so it can be compacted and seeded from a transcript. */
  agent: boolean;
  steer: boolean;
  questions: boolean;
  tasks: boolean;
  subagents: boolean;
  stopSubagent: boolean;
  context: "exact" | "coarse" | "total" | "none";
  compaction: "settable" | "shown" | "hidden";
  /** `inline`: up to 5 MB, and larger ones as paths. `always`: whatever their size. */
  images: "inline" | "always" | "path";
  /** Takes attachments other than inline images. */
  files: boolean;
}

/** Something that the user is asked. A plan is the item's `text`. */
export interface Card {
  type: "approval" | "question" | "plan";
  title: string;
  /** Empty on a question card, which has `questions`. */
  choices: Choice[];
  questions: Question[];
  /** What an approval is for. */
  tool?: Tool;
  /** Once closed: the answer, or why there was none. */
  outcome?: string;
}

/** What a turn did to the folder. `oar/turn/changes` has the details. */
export interface ChangeSummary {
  files: number;
  added: number;
  removed: number;
  /** How many of the files are wholly undone. */
  undone: number;
}

export interface ChangesResult {
  files: FileChange[];
}

/** The one argument of the command `oar.chat`, which our code actions name and the client runs. */
export interface ChatIntent {
  attachments: Attachment[];
  /** Send this with the attachments. Without it, only add them to the composer. */
  text?: string;
}

/** One entry of a picker or a card. */
export interface Choice {
  id: string;
  label: string;
  description?: string;
}

export interface ClosePreviewParams {
  conversationId: string;
  /** An id or a label. By default all of the conversation's. */
  preview?: string;
}

export interface CompactParams {
  conversationId: string;
  focus?: string;
  confirmed?: boolean;
}

export interface Completion {
  kind: "command" | "file" | "folder" | "context";
  /** What replaces the prefix, with its `/` or `@`. */
  text: string;
  detail?: string;
}

export interface CompletionResult {
  /** The end of the given text, which a completion replaces. */
  prefix: string;
  completions: Completion[];
}

export interface ComposerResult {
  pickers: Picker[];
  banners: Banner[];
}

export interface ComposerText {
  conversationId: string;
  text: string;
}

export interface ConfigureParams {
  provider: string;
  enabled?: boolean;
  /** Empty removes it. It never comes back. */
  apiKey?: string;
  baseUrl?: string;
  model?: string;
  monthlyCapUsd?: number;
  /** By field id, as typed; `true` or `false` for a switch. Empty restores the default. */
  values?: Record<string, string>;
}

export interface ContextPart {
  label: string;
  tokens: number;
}

/** How full the model's window is. */
export interface ContextUse {
  used: number;
  limit?: number;
  parts: ContextPart[];
  compactsAt?: number;
}

export interface Conversation {
  id: string;
  title: string;
  provider: string;
  providerName: string;
  folder: string;
  mode: Mode;
  /** Empty when the provider is left to choose. */
  model: string;
  capabilities: Capabilities;
  state: "idle" | "running" | "needsYou" | "paused" | "failed" | "unread";
  /** What the send button says. */
  sendAction: "send" | "steer" | "queue";
  effort?: string;
  /** The values of the provider's own pickers. */
  options: Record<string, string>;
  context?: ContextUse;
  todos: Todo[];
  /** Has had a message, which fixes its provider. */
  started: boolean;
  /** Waiting messages stay put until `oar/queue/resume`. */
  queueHeld: boolean;
  archived: boolean;
  folderMissing: boolean;
  createdAt: number;
  updatedAt: number;
}

/** Replaces the conversation. */
export interface ConversationEvent {
  type: "conversation";
  conversation: Conversation;
}

export interface ConversationRef {
  conversationId: string;
}

export interface ConversationResult {
  conversation: Conversation;
}

export interface CreateParams {
  /** By default the one last used, or else the first that is ready. */
  provider?: string;
  /** A path. By default the editor's first workspace folder. */
  folder?: string;
  model?: string;
  mode?: Mode;
}

export interface Diagnostic {
  path: string;
  /** Counted from 1. */
  line: number;
  severity: "error" | "warning" | "information" | "hint";
  message: string;
  source?: string;
}

export interface DiagnosticsResult {
  diagnostics: Diagnostic[];
}

export interface Diff {
  path: string;
  /** Unified hunks, without file headers. */
  patch: string;
}

export interface DraftParams {
  conversationId: string;
  text: string;
}

export interface EditParams {
  conversationId: string;
  itemId: string;
  text: string;
}

/** No parameters, or no result. */
export type Empty = Record<string, never>;

/** The `data` of an error with the code -32803. */
export interface ErrorData {
  code: ErrorCode;
  actions: Action[];
}

export interface EventParams {
  conversationId: string;
  /** One more than the last. A snapshot carries the last that it includes. */
  seq: number;
  event: Event;
}

export interface ExportParams {
  conversationId: string;
  format?: "markdown" | "json";
}

export interface ExportResult {
  text: string;
  fileName: string;
}

export interface Failure {
  code: FailureCode;
  message: string;
  actions: Action[];
  resetsAt?: number;
}

export interface Field {
  id: string;
  label: string;
  kind: "switch" | "secret" | "text" | "number" | "choice";
  /** Always empty for a secret. */
  value: string;
  /** The default; for a secret, whether one is saved. */
  placeholder?: string;
  isSet: boolean;
  description?: string;
  /** For `text`, suggestions. */
  choices: Choice[];
}

export interface FileChange {
  /** Relative to the conversation's folder. */
  path: string;
  change: "added" | "modified" | "deleted";
  added: number;
  removed: number;
  hunks: Hunk[];
  binary: boolean;
  /** Perhaps not the turn's doing. It is undone only when named in `paths` or `hunks`. */
  doubtful: boolean;
  /** Why it was not kept, and so cannot be undone. */
  skipped?: string;
  undone: boolean;
}

export interface FileRef {
  path: string;
}

export interface FolderRef {
  folder: string;
}

export interface ForkParams {
  conversationId: string;
  /** The last turn to carry over. By default all of them. */
  turnId?: string;
  /** By default the same one. */
  provider?: string;
}

export interface HistoryParams {
  conversationId: string;
  cursor: string;
}

export interface HistoryResult {
  turns: Turn[];
  items: Item[];
  olderCursor?: string;
}

export interface Hit {
  conversationId: string;
  title: string;
  itemId: string;
  snippet: string;
}

export interface Hunk {
  /** Unique within the turn. */
  id: string;
  /** Where it starts in the file as the turn left it, from 1. */
  line: number;
  patch: string;
  undone: boolean;
}

export interface InitializationOptions {
  /** The client answers the `oar/editor/*` requests. */
  editor?: boolean;
  /** Running turns may go on after the client has left. */
  linger?: boolean;
}

export interface Item {
  /** For a user message, its `messageId`. */
  id: string;
  kind: ItemKind;
  status: ItemStatus;
  /** Markdown in a reply, a thought, a plan and a summary. Plain text elsewhere. */
  text: string;
  /** Items are shown in this order. It changes when a waiting message moves or is delivered. */
  position: number;
  createdAt: number;
  turnId?: string;
  /** The subagent whose record this belongs to. Such items stay out of the main transcript. */
  parentId?: string;
  attachments?: Attachment[];
  /** The mode, model and effort that a user message asked for. */
  mode?: Mode;
  model?: string;
  effort?: string;
  /** The conversation whose agent wrote this user message. */
  relayedFrom?: string;
  tool?: Tool;
  card?: Card;
  /** The picture of an `image` item; what a reply's Markdown images may show. */
  media?: Media[];
  notice?: "info" | "warning" | "compaction";
  /** What a compaction left for the agent. */
  summary?: string;
  actions?: Action[];
}

/** Adds the item, or replaces the one with its id. */
export interface ItemEvent {
  type: "item";
  item: Item;
}

export interface ItemOutputParams {
  conversationId: string;
  itemId: string;
  offset?: number;
}

export interface ItemRef {
  conversationId: string;
  itemId: string;
}

/** An install or a sign-in, which any window can watch. */
export interface Job {
  id: string;
  title: string;
  status: TaskStatus;
  output: string;
  /** Where to sign in. */
  url?: string;
  /** What to enter there. */
  code?: string;
  /** Set while the job takes a line through `oar/job/input`. */
  inputLabel?: string;
}

export interface JobInputParams {
  jobId: string;
  text: string;
}

export interface JobRef {
  jobId: string;
}

export interface ListChange {
  conversationId: string;
  /** Absent when it was deleted. */
  conversation?: Conversation;
}

export interface ListParams {
  /** Only this folder's conversations, and those whose folder is missing. */
  folder?: string;
  archived?: boolean;
  cursor?: string;
  limit?: number;
}

export interface ListResult {
  /** The most recently active first. */
  conversations: Conversation[];
  nextCursor?: string;
}

/** A file that the server has checked and a client may show. No other is ever loaded. */
export interface Media {
  /** The address as it stands in the item's Markdown, once parsed. */
  source: string;
  path: string;
  mimeType: string;
}

export interface Mention {
  /** As typed. Deleting it from the text removes the mention. */
  token: string;
  label: string;
  /** Why it will not be attached. */
  problem?: string;
}

export interface MentionsResult {
  mentions: Mention[];
}

export interface Meter {
  label: string;
  text: string;
  /** How much is used, from 0 to 1. Without it there is no bar. */
  fraction?: number;
  resetsAt?: number;
}

export interface MoveParams {
  conversationId: string;
  itemId: string;
  /** Its new place among the waiting messages, from 0. */
  index: number;
}

export interface OpenResult {
  draft: string;
}

export interface OutputPage {
  text: string;
  /** Ask again from here, at once while it is less than `totalBytes`, and later while a task runs. */
  nextOffset: number;
  totalBytes: number;
}

export interface Picker {
  /** `provider`, `mode`, `model`, `effort`, or one of the provider's own. */
  id: string;
  label: string;
  value: string;
  choices: Choice[];
  /** Whether the value may be typed. */
  freeText: boolean;
}

export interface Preview {
  id: string;
  label: string;
  url: string;
}

export interface PreviewParams {
  conversationId: string;
  /** A port, or a folder inside the conversation's. */
  target: string;
  label?: string;
}

export interface PreviewsResult {
  previews: Preview[];
}

/** A vendor's CLI. */
export interface ProgramRow {
  name: string;
  version?: string;
  path?: string;
  actions: Action[];
}

export interface ProviderInfo {
  id: string;
  name: string;
  enabled: boolean;
  ready: boolean;
  capabilities: Capabilities;
  /** The id of its settings page. */
  page: string;
  /** The account in use, or what is missing. */
  status: string;
  /** The next step, when it is not ready. */
  actions: Action[];
}

export interface ProviderResult {
  provider: ProviderInfo;
}

export interface ProvidersResult {
  providers: ProviderInfo[];
}

/** With no `choices`, a form field of the given `type`. */
export interface Question {
  id: string;
  text: string;
  header?: string;
  choices: Choice[];
  multiple: boolean;
  /** Whether an answer may be something other than a choice's id. */
  freeText: boolean;
  type: "text" | "number" | "integer" | "boolean";
  required: boolean;
}

export interface RetryParams {
  conversationId: string;
  turnId: string;
  /** Move to this way of paying for the same agent first. */
  provider?: string;
  /** Wait for the usage limit to reset. */
  atReset?: boolean;
  confirmed?: boolean;
}

/** A remembered Always allow. */
export interface Rule {
  id: number;
  label: string;
}

export interface RuleRef {
  ruleId: number;
}

export interface RulesResult {
  rules: Rule[];
}

export interface SaveImageParams {
  conversationId: string;
  itemId: string;
  /** Relative to the conversation's folder. An existing file is never replaced. */
  path?: string;
}

export interface SearchParams {
  /** Plain text. A hit holds every word of it, whatever the case and accents. */
  query: string;
}

export interface SearchResult {
  hits: Hit[];
}

export interface SelectionResult {
  /** With the kind `selection`, a path, the text and its lines. */
  selection?: Attachment;
}

export interface SendParams {
  conversationId: string;
  /** Chosen by the client. Sending the same one again is harmless. */
  messageId: string;
  text: string;
  attachments?: Attachment[];
  mode?: Mode;
  model?: string;
  effort?: string;
  /** During a turn. The default is the conversation's `sendAction`. */
  delivery?: "steer" | "queue";
  confirmed?: boolean;
}

export interface SendResult {
  outcome: "started" | "steered" | "queued" | "command";
}

export interface SettingsPage {
  /** The `provider` to name in `oar/provider/configure`. */
  id: string;
  title: string;
  summary: string;
  ready: boolean;
  status: string;
  fields: Field[];
  actions: Action[];
  program?: ProgramRow;
  job?: Job;
}

export interface SettingsResult {
  pages: SettingsPage[];
  /** The settings file. */
  path: string;
  /** What is wrong with that file. */
  problem?: string;
}

/** Replaces all: the newest page, every waiting message and every pending card. */
export interface SnapshotEvent {
  type: "snapshot";
  conversation: Conversation;
  turns: Turn[];
  items: Item[];
  tasks: Task[];
  olderCursor?: string;
}

export interface StartJobParams {
  provider: string;
  kind: JobKind;
  confirmed?: boolean;
}

/** Work that can outlive the reply that started it. */
export interface Task {
  id: string;
  kind: "shell" | "subagent";
  title: string;
  status: TaskStatus;
  startedAt: number;
  /** The item that started it. A subagent's record is the items with this `parentId`. */
  itemId?: string;
}

/** Adds the task, or replaces the one with its id. */
export interface TaskEvent {
  type: "task";
  task: Task;
}

export interface TaskOutputParams {
  conversationId: string;
  taskId: string;
  offset?: number;
}

export interface TaskRef {
  conversationId: string;
  taskId: string;
}

export interface Todo {
  text: string;
  status: "pending" | "running" | "completed";
}

/** What a `tool` or `subagent` item did. The item's `text` is the output. */
export interface Tool {
  name: string;
  kind: ToolKind;
  title: string;
  paths: string[];
  command?: string;
  /** The arguments, when the title does not say it all; a subagent's prompt. */
  detail?: string;
  diffs: Diff[];
  /** Set when `text` is only the start of the output. `oar/item/output` reads it all. */
  outputBytes?: number;
}

export interface TrustParams {
  folder: string;
  trusted: boolean;
  /** The editor's own workspace trust: it counts for this server, and is not stored. */
  windowOnly?: boolean;
}

export interface TrustStatus {
  trusted: boolean;
  /** Put this to the user, once, and send the answer with `oar/folder/trust`. */
  question?: string;
}

export interface Turn {
  id: string;
  status: TurnStatus;
  origin: "user" | "followUp" | "compact";
  /** Who paid. */
  provider: string;
  mode: Mode;
  startedAt: number;
  endedAt?: number;
  /** What a running turn is busy with when there is nothing else to see, such as a retry. */
  activity?: string;
  /** Set while a running agent has been silent for a long time. */
  quietSince?: number;
  /** When a paused turn will go on by itself. */
  resumesAt?: number;
  usage?: Usage;
  failure?: Failure;
  changes?: ChangeSummary;
}

/** Adds the turn, or replaces the one with its id. */
export interface TurnEvent {
  type: "turn";
  turn: Turn;
}

export interface TurnRef {
  conversationId: string;
  turnId: string;
}

/** With neither `paths` nor `hunks`, the whole turn. */
export interface UndoParams {
  conversationId: string;
  turnId: string;
  paths?: string[];
  hunks?: string[];
}

export interface UndoResult {
  restored: string[];
  /** Files that have since changed in the same places. They are left as they are. */
  conflicts: string[];
}

export interface UnsavedParams {
  /** Every file with unsaved changes. Their text comes by LSP document sync. */
  paths: string[];
}

export interface UpdateParams {
  conversationId: string;
  title?: string;
  archived?: boolean;
  /** Send `true` when the user has seen a conversation whose state is `unread`. */
  read?: boolean;
  /** Where the conversation's folder is now. */
  folder?: string;
  /** New values, by picker id. */
  picks?: Record<string, string>;
  confirmed?: boolean;
}

export interface UrlParams {
  url: string;
}

export interface Usage {
  /** Not counting what was read from the cache or written to it. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** Absent when the price is unknown. */
  costUsd?: number;
  /** All of it in words, to show under the reply. */
  line: string;
}

export interface UsageBar {
  label: string;
  text: string;
  /** Its length beside the longest of its chart. */
  fraction: number;
  tokens: number;
  /** The part whose price is known. */
  costUsd?: number;
}

export interface UsageParams {
  /** Ask the vendors again behind the answer; `oar/usage/changed` follows. */
  refresh?: boolean;
}

export interface UsageResult {
  tabs: UsageTab[];
  total: string;
  byDay: UsageBar[];
  byModel: UsageBar[];
  byFolder: UsageBar[];
}

export interface UsageTab {
  title: string;
  /** Open on the tab that lists the conversation's provider. */
  providers: string[];
  meters: Meter[];
  note?: string;
  readAt?: number;
  actions: Action[];
}

export interface VersionsParams {
  conversationId: string;
  turnId: string;
  path: string;
}

/** A text file on either side of the turn. A side is absent where the file was. */
export interface VersionsResult {
  before?: string;
  after?: string;
}
