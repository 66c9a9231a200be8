---@meta
-- Generated from oar_ls/protocol by `python -m oar_ls.protocol.generate`. Do not edit.

--- On `confirmationNeeded`, put the message to the user and, on a yes, send again with `confirmed: true`.
---@alias oar.ErrorCode "notFound"|"invalid"|"busy"|"unsupported"|"confirmationNeeded"|"unknownCommand"|"providerLocked"|"cardClosed"|"attachmentMissing"|"attachmentRefused"|"outsideFolder"|"tooLarge"|"unreachable"|"settings"|"storage"

---@alias oar.Event oar.SnapshotEvent|oar.ConversationEvent|oar.TurnEvent|oar.ItemEvent|oar.TaskEvent|oar.AppendEvent

---@alias oar.FailureCode "programMissing"|"signedOut"|"notConfigured"|"badKey"|"noBalance"|"capReached"|"usageLimit"|"rateLimited"|"overloaded"|"unreachable"|"badModel"|"folderMissing"|"untrusted"|"sessionLost"|"crashed"|"other"

---@alias oar.ItemKind "user"|"reply"|"thought"|"tool"|"subagent"|"image"|"card"|"notice"

--- The first five are a user message's: draw `queued` ones apart, as the queue, and hide `cancelled` ones. The last three are a card's.
---@alias oar.ItemStatus "queued"|"sending"|"delivered"|"undelivered"|"cancelled"|"running"|"completed"|"failed"|"denied"|"stopped"|"interrupted"|"pending"|"answered"|"expired"

---@alias oar.JobKind "install"|"update"|"nativeInstall"|"signIn"|"signOut"

--- What an agent may do without asking, from least to most.
---@alias oar.Mode "plan"|"ask"|"agent"|"autopilot"

---@alias oar.TaskStatus "running"|"completed"|"failed"|"stopped"

--- `internal` touches nothing of the user's. `other` is an MCP tool, or one that we do not know.
---@alias oar.ToolKind "read"|"edit"|"command"|"network"|"subagent"|"internal"|"other"

--- `waiting` is for a card. `paused` is for a usage limit, and has a `failure`. `interrupted` lost its server.
---@alias oar.TurnStatus "running"|"waiting"|"paused"|"completed"|"stopped"|"interrupted"|"failed"

--- A button. Exactly one of the optional fields is set, and says what pressing it does.
---@class oar.Action
---@field id string
---@field label string
---@field request? oar.Call
--- An address to open in the user's browser.
---@field url? string
--- The id of the settings page to show. Empty for the list of pages.
---@field settings? string
--- A program and its arguments, to run in the editor's terminal in the conversation's folder.
---@field terminal? string[]
--- Something that the client has to ask the user about first.
---@field command? "continueWith"|"relink"|"trust"

---@class oar.AnswerParams
---@field conversationId string
---@field itemId string
--- Choice ids. On a card with one question, that question's.
---@field choices? string[]
--- The reason for `deny`, the comments or edited plan for `revise`, or a lone question's free text.
---@field text? string
--- By question id: choice ids or free text. An empty object declines to answer.
---@field answers? table<string, string|string[]>

--- Adds to an item's `text`. Ignore it if the item is not loaded: the finished item overrides.
---@class oar.AppendEvent
---@field type "append"
---@field itemId string
---@field text string

--- A file or a piece of editor state that goes with a message.
---@class oar.Attachment
---@field kind? "file"|"selection"|"diagnostics"|"diff"
--- Absolute, or relative to the conversation's folder.
---@field path? string
--- What to call it. Always set on a stored message.
---@field name? string
---@field mimeType? string
--- Base64 content, for something pasted. The server saves it, and stores the `path` instead.
---@field data? string
--- The selected or unsaved text, in place of what is on disk.
---@field text? string
--- Counted from 1.
---@field startLine? integer
---@field endLine? integer

--- Something to know before sending.
---@class oar.Banner
---@field text string
---@field actions oar.Action[]

--- A request for the client to send as it stands.
---@class oar.Call
---@field method string
---@field params table<string, any>

--- What a provider can do, on its present engine and model.
---@class oar.Capabilities
--- `instruction`: the agent is told the mode, and nothing holds it to it.
---@field modes "enforced"|"instruction"|"none"
--- Works in the conversation's folder, so it has changes, undo and our agent tools.
---@field local boolean
--- Converses, so it can be compacted and seeded from a transcript.
---@field agent boolean
---@field steer boolean
---@field questions boolean
---@field tasks boolean
---@field subagents boolean
---@field stopSubagent boolean
---@field context "exact"|"coarse"|"total"|"none"
---@field compaction "settable"|"shown"|"hidden"
--- `inline`: up to 5 MB, and larger ones as paths. `always`: whatever their size.
---@field images "inline"|"always"|"path"
--- Takes attachments other than inline images.
---@field files boolean

--- Something that the user is asked. A plan is the item's `text`.
---@class oar.Card
---@field type "approval"|"question"|"plan"
---@field title string
--- Empty on a question card, which has `questions`.
---@field choices oar.Choice[]
---@field questions oar.Question[]
--- What an approval is for.
---@field tool? oar.Tool
--- Once closed: the answer, or why there was none.
---@field outcome? string

--- What a turn did to the folder. `oar/turn/changes` has the details.
---@class oar.ChangeSummary
---@field files integer
---@field added integer
---@field removed integer
--- How many of the files are wholly undone.
---@field undone integer

---@class oar.ChangesResult
---@field files oar.FileChange[]

--- The one argument of the command `oar.chat`, which our code actions name and the client runs.
---@class oar.ChatIntent
---@field attachments oar.Attachment[]
--- Send this with the attachments. Without it, only add them to the composer.
---@field text? string

--- One entry of a picker or a card.
---@class oar.Choice
---@field id string
---@field label string
---@field description? string

---@class oar.ClosePreviewParams
---@field conversationId string
--- An id or a label. By default all of the conversation's.
---@field preview? string

---@class oar.CompactParams
---@field conversationId string
---@field focus? string
---@field confirmed? boolean

---@class oar.Completion
---@field kind "command"|"file"|"folder"|"context"
--- What replaces the prefix, with its `/` or `@`.
---@field text string
---@field detail? string

---@class oar.CompletionResult
--- The end of the given text, which a completion replaces.
---@field prefix string
---@field completions oar.Completion[]

---@class oar.ComposerResult
---@field pickers oar.Picker[]
---@field banners oar.Banner[]

---@class oar.ComposerText
---@field conversationId string
---@field text string

---@class oar.ConfigureParams
---@field provider string
---@field enabled? boolean
--- Empty removes it. It never comes back.
---@field apiKey? string
---@field baseUrl? string
---@field model? string
---@field monthlyCapUsd? number
--- By field id, as typed; `true` or `false` for a switch. Empty restores the default.
---@field values? table<string, string>

---@class oar.ContextPart
---@field label string
---@field tokens integer

--- How full the model's window is.
---@class oar.ContextUse
---@field used integer
---@field limit? integer
---@field parts oar.ContextPart[]
---@field compactsAt? integer

---@class oar.Conversation
---@field id string
---@field title string
---@field provider string
---@field providerName string
---@field folder string
---@field mode oar.Mode
--- Empty when the provider is left to choose.
---@field model string
---@field capabilities oar.Capabilities
---@field state "idle"|"running"|"needsYou"|"paused"|"failed"|"unread"
--- What the send button says.
---@field sendAction "send"|"steer"|"queue"
---@field effort? string
--- The values of the provider's own pickers.
---@field options table<string, string>
---@field context? oar.ContextUse
---@field todos oar.Todo[]
--- Has had a message, which fixes its provider.
---@field started boolean
--- Waiting messages stay put until `oar/queue/resume`.
---@field queueHeld boolean
---@field archived boolean
---@field folderMissing boolean
---@field createdAt integer
---@field updatedAt integer

--- Replaces the conversation.
---@class oar.ConversationEvent
---@field type "conversation"
---@field conversation oar.Conversation

---@class oar.ConversationRef
---@field conversationId string

---@class oar.ConversationResult
---@field conversation oar.Conversation

---@class oar.CreateParams
--- By default the one last used, or else the first that is ready.
---@field provider? string
--- A path. By default the editor's first workspace folder.
---@field folder? string
---@field model? string
---@field mode? oar.Mode

---@class oar.Diagnostic
---@field path string
--- Counted from 1.
---@field line integer
---@field severity "error"|"warning"|"information"|"hint"
---@field message string
---@field source? string

---@class oar.DiagnosticsResult
---@field diagnostics oar.Diagnostic[]

---@class oar.Diff
---@field path string
--- Unified hunks, without file headers.
---@field patch string

---@class oar.DraftParams
---@field conversationId string
---@field text string

---@class oar.EditParams
---@field conversationId string
---@field itemId string
---@field text string

--- No parameters, or no result.
---@class oar.Empty

--- The `data` of an error with the code -32803.
---@class oar.ErrorData
---@field code oar.ErrorCode
---@field actions oar.Action[]

---@class oar.EventParams
---@field conversationId string
--- One more than the last. A snapshot carries the last that it includes.
---@field seq integer
---@field event oar.Event

---@class oar.ExportParams
---@field conversationId string
---@field format? "markdown"|"json"

---@class oar.ExportResult
---@field text string
---@field fileName string

---@class oar.Failure
---@field code oar.FailureCode
---@field message string
---@field actions oar.Action[]
---@field resetsAt? integer

---@class oar.Field
---@field id string
---@field label string
---@field kind "switch"|"secret"|"text"|"number"|"choice"
--- Always empty for a secret.
---@field value string
--- The default; for a secret, whether one is saved.
---@field placeholder? string
---@field isSet boolean
---@field description? string
--- For `text`, suggestions.
---@field choices oar.Choice[]

---@class oar.FileChange
--- Relative to the conversation's folder.
---@field path string
---@field change "added"|"modified"|"deleted"
---@field added integer
---@field removed integer
---@field hunks oar.Hunk[]
---@field binary boolean
--- Perhaps not the turn's doing. It is undone only when named in `paths` or `hunks`.
---@field doubtful boolean
--- Why it was not kept, and so cannot be undone.
---@field skipped? string
---@field undone boolean

---@class oar.FileRef
---@field path string

---@class oar.FolderRef
---@field folder string

---@class oar.ForkParams
---@field conversationId string
--- The last turn to carry over. By default all of them.
---@field turnId? string
--- By default the same one.
---@field provider? string

---@class oar.HistoryParams
---@field conversationId string
---@field cursor string

---@class oar.HistoryResult
---@field turns oar.Turn[]
---@field items oar.Item[]
---@field olderCursor? string

---@class oar.Hit
---@field conversationId string
---@field title string
---@field itemId string
---@field snippet string

---@class oar.Hunk
--- Unique within the turn.
---@field id string
--- Where it starts in the file as the turn left it, from 1.
---@field line integer
---@field patch string
---@field undone boolean

---@class oar.InitializationOptions
--- The client answers the `oar/editor/*` requests.
---@field editor? boolean
--- Running turns may go on after the client has left.
---@field linger? boolean

---@class oar.Item
--- For a user message, its `messageId`.
---@field id string
---@field kind oar.ItemKind
---@field status oar.ItemStatus
--- Markdown in a reply, a thought, a plan and a summary. Plain text elsewhere.
---@field text string
--- Items are shown in this order. It changes when a waiting message moves or is delivered.
---@field position integer
---@field createdAt integer
---@field turnId? string
--- The subagent whose record this belongs to. Such items stay out of the main transcript.
---@field parentId? string
---@field attachments? oar.Attachment[]
--- The mode, model and effort that a user message asked for.
---@field mode? oar.Mode
---@field model? string
---@field effort? string
--- The conversation whose agent wrote this user message.
---@field relayedFrom? string
---@field tool? oar.Tool
---@field card? oar.Card
--- The picture of an `image` item; what a reply's Markdown images may show.
---@field media? oar.Media[]
---@field notice? "info"|"warning"|"compaction"
--- What a compaction left for the agent.
---@field summary? string
---@field actions? oar.Action[]

--- Adds the item, or replaces the one with its id.
---@class oar.ItemEvent
---@field type "item"
---@field item oar.Item

---@class oar.ItemOutputParams
---@field conversationId string
---@field itemId string
---@field offset? integer

---@class oar.ItemRef
---@field conversationId string
---@field itemId string

--- An install or a sign-in, which any window can watch.
---@class oar.Job
---@field id string
---@field title string
---@field status oar.TaskStatus
---@field output string
--- Where to sign in.
---@field url? string
--- What to enter there.
---@field code? string
--- Set while the job takes a line through `oar/job/input`.
---@field inputLabel? string

---@class oar.JobInputParams
---@field jobId string
---@field text string

---@class oar.JobRef
---@field jobId string

---@class oar.ListChange
---@field conversationId string
--- Absent when it was deleted.
---@field conversation? oar.Conversation

---@class oar.ListParams
--- Only this folder's conversations, and those whose folder is missing.
---@field folder? string
---@field archived? boolean
---@field cursor? string
---@field limit? integer

---@class oar.ListResult
--- The most recently active first.
---@field conversations oar.Conversation[]
---@field nextCursor? string

--- A file that the server has checked and a client may show. No other is ever loaded.
---@class oar.Media
--- The address as it stands in the item's Markdown, once parsed.
---@field source string
---@field path string
---@field mimeType string

---@class oar.Mention
--- As typed. Deleting it from the text removes the mention.
---@field token string
---@field label string
--- Why it will not be attached.
---@field problem? string

---@class oar.MentionsResult
---@field mentions oar.Mention[]

---@class oar.Meter
---@field label string
---@field text string
--- How much is used, from 0 to 1. Without it there is no bar.
---@field fraction? number
---@field resetsAt? integer

---@class oar.MoveParams
---@field conversationId string
---@field itemId string
--- Its new place among the waiting messages, from 0.
---@field index integer

---@class oar.OpenResult
---@field draft string

---@class oar.OutputPage
---@field text string
--- Ask again from here, at once while it is less than `totalBytes`, and later while a task runs.
---@field nextOffset integer
---@field totalBytes integer

---@class oar.Picker
--- `provider`, `mode`, `model`, `effort`, or one of the provider's own.
---@field id string
---@field label string
---@field value string
---@field choices oar.Choice[]
--- Whether the value may be typed.
---@field freeText boolean

---@class oar.Preview
---@field id string
---@field label string
---@field url string

---@class oar.PreviewParams
---@field conversationId string
--- A port, or a folder inside the conversation's.
---@field target string
---@field label? string

---@class oar.PreviewsResult
---@field previews oar.Preview[]

--- A vendor's CLI.
---@class oar.ProgramRow
---@field name string
---@field version? string
---@field path? string
---@field actions oar.Action[]

---@class oar.ProviderInfo
---@field id string
---@field name string
---@field enabled boolean
---@field ready boolean
---@field capabilities oar.Capabilities
--- The id of its settings page.
---@field page string
--- The account in use, or what is missing.
---@field status string
--- The next step, when it is not ready.
---@field actions oar.Action[]

---@class oar.ProviderResult
---@field provider oar.ProviderInfo

---@class oar.ProvidersResult
---@field providers oar.ProviderInfo[]

--- With no `choices`, a form field of the given `type`.
---@class oar.Question
---@field id string
---@field text string
---@field header? string
---@field choices oar.Choice[]
---@field multiple boolean
--- Whether an answer may be something other than a choice's id.
---@field freeText boolean
---@field type "text"|"number"|"integer"|"boolean"
---@field required boolean

---@class oar.RetryParams
---@field conversationId string
---@field turnId string
--- Move to this way of paying for the same agent first.
---@field provider? string
--- Wait for the usage limit to reset.
---@field atReset? boolean
---@field confirmed? boolean

--- A remembered Always allow.
---@class oar.Rule
---@field id integer
---@field label string

---@class oar.RuleRef
---@field ruleId integer

---@class oar.RulesResult
---@field rules oar.Rule[]

---@class oar.SaveImageParams
---@field conversationId string
---@field itemId string
--- Relative to the conversation's folder. An existing file is never replaced.
---@field path? string

---@class oar.SearchParams
--- Plain text. A hit holds every word of it, whatever the case and accents.
---@field query string

---@class oar.SearchResult
---@field hits oar.Hit[]

---@class oar.SelectionResult
--- With the kind `selection`, a path, the text and its lines.
---@field selection? oar.Attachment

---@class oar.SendParams
---@field conversationId string
--- Chosen by the client. Sending the same one again is harmless.
---@field messageId string
---@field text string
---@field attachments? oar.Attachment[]
---@field mode? oar.Mode
---@field model? string
---@field effort? string
--- During a turn. The default is the conversation's `sendAction`.
---@field delivery? "steer"|"queue"
---@field confirmed? boolean

---@class oar.SendResult
---@field outcome "started"|"steered"|"queued"|"command"

---@class oar.SettingsPage
--- The `provider` to name in `oar/provider/configure`.
---@field id string
---@field title string
---@field summary string
---@field ready boolean
---@field status string
---@field fields oar.Field[]
---@field actions oar.Action[]
---@field program? oar.ProgramRow
---@field job? oar.Job

---@class oar.SettingsResult
---@field pages oar.SettingsPage[]
--- The settings file.
---@field path string
--- What is wrong with that file.
---@field problem? string

--- Replaces all: the newest page, every waiting message and every pending card.
---@class oar.SnapshotEvent
---@field type "snapshot"
---@field conversation oar.Conversation
---@field turns oar.Turn[]
---@field items oar.Item[]
---@field tasks oar.Task[]
---@field olderCursor? string

---@class oar.StartJobParams
---@field provider string
---@field kind oar.JobKind
---@field confirmed? boolean

--- Work that can outlive the reply that started it.
---@class oar.Task
---@field id string
---@field kind "shell"|"subagent"
---@field title string
---@field status oar.TaskStatus
---@field startedAt integer
--- The item that started it. A subagent's record is the items with this `parentId`.
---@field itemId? string

--- Adds the task, or replaces the one with its id.
---@class oar.TaskEvent
---@field type "task"
---@field task oar.Task

---@class oar.TaskOutputParams
---@field conversationId string
---@field taskId string
---@field offset? integer

---@class oar.TaskRef
---@field conversationId string
---@field taskId string

---@class oar.Todo
---@field text string
---@field status "pending"|"running"|"completed"

--- What a `tool` or `subagent` item did. The item's `text` is the output.
---@class oar.Tool
---@field name string
---@field kind oar.ToolKind
---@field title string
---@field paths string[]
---@field command? string
--- The arguments, when the title does not say it all; a subagent's prompt.
---@field detail? string
---@field diffs oar.Diff[]
--- Set when `text` is only the start of the output. `oar/item/output` reads it all.
---@field outputBytes? integer

---@class oar.TrustParams
---@field folder string
---@field trusted boolean
--- The editor's own workspace trust: it counts for this server, and is not stored.
---@field windowOnly? boolean

---@class oar.TrustStatus
---@field trusted boolean
--- Put this to the user, once, and send the answer with `oar/folder/trust`.
---@field question? string

---@class oar.Turn
---@field id string
---@field status oar.TurnStatus
---@field origin "user"|"followUp"|"compact"
--- Who paid.
---@field provider string
---@field mode oar.Mode
---@field startedAt integer
---@field endedAt? integer
--- What a running turn is busy with when there is nothing else to see, such as a retry.
---@field activity? string
--- Set while a running agent has been silent for a long time.
---@field quietSince? integer
--- When a paused turn will go on by itself.
---@field resumesAt? integer
---@field usage? oar.Usage
---@field failure? oar.Failure
---@field changes? oar.ChangeSummary

--- Adds the turn, or replaces the one with its id.
---@class oar.TurnEvent
---@field type "turn"
---@field turn oar.Turn

---@class oar.TurnRef
---@field conversationId string
---@field turnId string

--- With neither `paths` nor `hunks`, the whole turn.
---@class oar.UndoParams
---@field conversationId string
---@field turnId string
---@field paths? string[]
---@field hunks? string[]

---@class oar.UndoResult
---@field restored string[]
--- Files that have since changed in the same places. They are left as they are.
---@field conflicts string[]

---@class oar.UnsavedParams
--- Every file with unsaved changes. Their text comes by LSP document sync.
---@field paths string[]

---@class oar.UpdateParams
---@field conversationId string
---@field title? string
---@field archived? boolean
--- Send `true` when the user has seen a conversation whose state is `unread`.
---@field read? boolean
--- Where the conversation's folder is now.
---@field folder? string
--- New values, by picker id.
---@field picks? table<string, string>
---@field confirmed? boolean

---@class oar.UrlParams
---@field url string

---@class oar.Usage
--- Not counting what was read from the cache or written to it.
---@field inputTokens integer
---@field outputTokens integer
---@field cacheReadTokens integer
---@field cacheWriteTokens integer
--- Absent when the price is unknown.
---@field costUsd? number
--- All of it in words, to show under the reply.
---@field line string

---@class oar.UsageBar
---@field label string
---@field text string
--- Its length beside the longest of its chart.
---@field fraction number
---@field tokens integer
--- The part whose price is known.
---@field costUsd? number

---@class oar.UsageParams
--- Ask the vendors again behind the answer; `oar/usage/changed` follows.
---@field refresh? boolean

---@class oar.UsageResult
---@field tabs oar.UsageTab[]
---@field total string
---@field byDay oar.UsageBar[]
---@field byModel oar.UsageBar[]
---@field byFolder oar.UsageBar[]

---@class oar.UsageTab
---@field title string
--- Open on the tab that lists the conversation's provider.
---@field providers string[]
---@field meters oar.Meter[]
---@field note? string
---@field readAt? integer
---@field actions oar.Action[]

---@class oar.VersionsParams
---@field conversationId string
---@field turnId string
---@field path string

--- A text file on either side of the turn. A side is absent where the file was.
---@class oar.VersionsResult
---@field before? string
---@field after? string

---@alias oar.Method
---| "oar/event" # A change to a conversation that this client has open.
---| "oar/conversation/create" # Makes a conversation and subscribes to it. A `snapshot` event follows.
---| "oar/conversation/open" # Subscribes to a conversation. A `snapshot` event follows.
---| "oar/conversation/close" # Ends the subscription. A running turn goes on.
---| "oar/conversation/list" # Lists conversations, a page at a time.
---| "oar/conversation/history" # Reads the page before an `olderCursor`.
---| "oar/conversation/search" # Searches every conversation. The newest hits come first.
---| "oar/conversation/update" # Renames, archives, relinks or marks as read, or sets a picker.
---| "oar/conversation/delete" # Stops a conversation and deletes it, with the files that we keep for it.
---| "oar/conversation/export" # Returns the whole conversation as a document.
---| "oar/conversation/fork" # Fork and Continue with…: makes a conversation seeded from this one, and subscribes to it.
---| "oar/conversation/compact" # Starts `/compact`.
---| "oar/conversation/changed" # Any conversation's title, state or place in the list has changed.
---| "oar/composer/describe" # The pickers and banners to draw. Ask again when a picked value or `started` changes, and on `oar/provider/changed`.
---| "oar/composer/saveDraft" # Keeps unsent text, which `oar/conversation/open` returns. Sending clears it.
---| "oar/composer/complete" # Completes the `/command` or `@mention` at the end of the text before the cursor.
---| "oar/composer/mentions" # What the mentions in a draft would attach.
---| "oar/turn/send" # Stores a message and answers at once. After an error nothing was stored: keep the draft.
---| "oar/turn/stop" # Ends the running turn and holds the queue.
---| "oar/turn/retry" # Takes up the last turn again, after it failed, paused or was interrupted.
---| "oar/turn/changes" # The files that a turn changed.
---| "oar/turn/versions" # One of those files before and after the turn, for a diff view.
---| "oar/turn/undo" # Undoes a turn, some of its files or some of its hunks.
---| "oar/turn/redo" # Puts back what was undone.
---| "oar/queue/edit" # Changes the text of a waiting message.
---| "oar/queue/move" # Moves a waiting message.
---| "oar/queue/cancel" # Withdraws a waiting message.
---| "oar/queue/resume" # Lets a held queue go on.
---| "oar/queue/resend" # Sends an `undelivered` message again.
---| "oar/card/answer" # Answers a pending card. The first answer wins; a later one gets `cardClosed`.
---| "oar/item/output" # Reads a tool's whole output, a page at a time.
---| "oar/item/saveImage" # Copies an `image` item into the conversation's folder. To edit one, attach its path to a message.
---| "oar/task/stop" # Stops a background shell or one subagent.
---| "oar/task/output" # Reads a shell's console, a page at a time.
---| "oar/preview/open" # Probes a port or serves a folder, and has the editor open it.
---| "oar/preview/list" # Lists the conversation's previews.
---| "oar/preview/close" # Closes previews.
---| "oar/folder/status" # Whether a folder is trusted, and whether to ask.
---| "oar/folder/trust" # Lets a folder's own hooks, MCP servers and agent settings load, or withdraws that.
---| "oar/rule/list" # Lists a folder's approval rules.
---| "oar/rule/remove" # Forgets an approval rule.
---| "oar/provider/list" # Lists the providers, in settings order.
---| "oar/provider/configure" # Changes a provider's settings.
---| "oar/provider/settings" # The settings pages.
---| "oar/provider/changed" # A provider's settings, status, models or job have changed, in any window.
---| "oar/job/start" # Starts an install or a sign-in. It shows as the `job` of the provider's settings page.
---| "oar/job/input" # Gives a job the line that it is waiting for.
---| "oar/job/stop" # Ends a running job, or clears a finished one.
---| "oar/usage/read" # The last reading of each provider's usage, and the overview.
---| "oar/usage/changed" # There is a newer reading. Fetch it with `refresh: false`.
---| "oar/editor/unsaved" # The set of files with unsaved changes has changed.
---| "oar/editor/diagnostics" # The editor's diagnostics.
---| "oar/editor/selection" # The last selection in a file.
---| "oar/editor/save" # Saves a file's unsaved changes, as the user has just agreed to, so that an agent's edit lands on top.
---| "oar/editor/open" # Opens a preview in the editor's browser.
