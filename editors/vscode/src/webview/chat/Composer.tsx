import { useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Conversation, Mention, Picker } from "../../protocol.gen";
import { call, status } from "../host";
import { Button, Icon, IconButton, Note, Select } from "../ui/controls";
import { useFetched } from "../ui/hooks";
import { giveKeyboard } from "../ui/keyboard";
import { isComposing, onEnter } from "../ui/keys";
import { AttachmentChip, attachTransfer, Chip } from "./Attachments";
import { useChat } from "./chat";
import { useCompletions } from "./Completions";
import { Gauge } from "./Gauge";

const SEND = {
  send: { label: "Send", hint: "Send (Enter)" },
  steer: { label: "Steer", hint: "Add to the running turn (Enter)" },
  queue: { label: "Queue", hint: "Send when this turn has ended (Enter)" },
};
const SELF_EVIDENT = ["provider", "mode", "model"];
const TYPE_ANOTHER = "\0";
const MENTIONS_AFTER_MS = 200;

export function Composer(): JSX.Element {
  const chat = useChat();
  const conversation = chat.conversation.value;
  const { provider, model, mode, effort, options, started, folderMissing } = conversation ?? {};
  // A banner may be about the folder, which can change while the user is elsewhere.
  const [visits, setVisits] = useState(0);
  const described = useFetched(
    async () => conversation && chat.request("oar/composer/describe", {}),
    [provider, model, mode, effort, JSON.stringify(options), started, folderMissing, visits],
    "providers",
  );
  const refusal = chat.draft.refusal.value;
  const banners = described?.banners.filter(({ text }) => text !== refusal?.message);

  return (
    <>
      {banners?.map(({ text, actions }) => (
        <Note key={text} tone="warning" text={text} actions={actions} />
      ))}
      {refusal && refusal.message !== status.value.problem && (
        <Note tone="error" text={refusal.message} actions={refusal.actions} />
      )}
      <div class="composer" onFocusIn={() => setVisits(visits + 1)}>
        <Chips />
        <Field placeholder={conversation ? `Ask ${conversation.providerName}` : ""} />
        <div class="controls">
          <IconButton
            icon="attach"
            label="Attach Files"
            onClick={async () => chat.draft.attach(await call("attach"))}
          />
          {conversation?.context && <Gauge use={conversation.context} />}
          <span class="grow" />
          {conversation && <SendButtons conversation={conversation} />}
        </div>
      </div>
      <div class="pickers">
        {described?.pickers.map((picker) => (
          <PickerView key={picker.id} picker={picker} />
        ))}
      </div>
    </>
  );
}

function Field({ placeholder }: { placeholder: string }): JSX.Element {
  const chat = useChat();
  const { draft } = chat;
  const field = useRef<HTMLTextAreaElement>(null);
  const completing = useCompletions();
  useSignalEffect(() => {
    if (chat.focus.value === "card" && chat.where((item) => item.status === "pending").length) return;
    if (chat.focus.value) giveKeyboard(field.current);
    chat.focus.value = undefined;
  });

  const keyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (completing.keyDown(event)) return event.preventDefault();
    if (event.key === "ArrowUp" && !draft.text.value) {
      draft.write(chat.where(({ kind, parentId }) => kind === "user" && !parentId).at(-1)?.text ?? "");
      return event.preventDefault();
    }
    if (["ArrowLeft", "ArrowRight", "Home", "End", "Enter"].includes(event.key)) completing.close();
    return onEnter(() => draft.send(event.altKey ? "queue" : undefined))(event);
  };
  const paste = async (event: ClipboardEvent) => {
    const { clipboardData } = event;
    // Office programs put a picture of the text beside the text.
    if (!clipboardData?.files.length || clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    await attachTransfer(chat, clipboardData);
  };

  return (
    <>
      {completing.list}
      <textarea
        ref={field}
        rows={2}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={completing.activeId && "completions"}
        aria-activedescendant={completing.activeId}
        placeholder={placeholder}
        value={draft.text.value}
        onInput={({ currentTarget }) => {
          draft.write(currentTarget.value);
          return completing.update(currentTarget);
        }}
        onKeyDown={keyDown}
        onPaste={paste}
        onBlur={() => completing.close()}
        onClick={() => completing.close()}
      />
    </>
  );
}

/** All that would go with the message: attachments, and what its mentions stand for. */
function Chips(): JSX.Element {
  const chat = useChat();
  const { draft } = chat;
  const text = draft.text.value;
  const [mentions, setMentions] = useState<Mention[]>([]);
  useEffect(() => {
    if (!text.includes("@")) return;
    let current = true;
    const ask = () =>
      chat.request("oar/composer/mentions", { text }).then(
        (result) => current && setMentions(result.mentions),
        () => undefined,
      );
    const timer = setTimeout(() => void ask(), MENTIONS_AFTER_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [text]);

  return (
    <div class="chips">
      {draft.attachments.value.map((attachment) => (
        <AttachmentChip attachment={attachment} remove={() => draft.detach([attachment])} />
      ))}
      {mentions
        .filter(({ token }) => text.includes(token))
        .map(({ token, label, problem }) => (
          <Chip
            key={token}
            icon="mention"
            label={label}
            problem={problem}
            remove={() => draft.write(without(text, token))}
          />
        ))}
    </div>
  );
}

/** Spares a longer mention that starts the same. */
function without(text: string, token: string): string {
  const escaped = token.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return text.replace(new RegExp(`${escaped}(?![\\w/-]|\\.\\w) ?`, "g"), "");
}

function SendButtons({ conversation: { sendAction } }: { conversation: Conversation }): JSX.Element {
  const chat = useChat();
  const { draft } = chat;
  const { empty } = draft;
  const turn = chat.turns.value.at(-1);
  const busy = turn?.status === "running" || turn?.status === "waiting" || turn?.resumesAt !== undefined;
  const send = (delivery?: "queue") => {
    chat.focus.value = "composer";
    return draft.send(delivery);
  };
  return (
    <>
      {busy && (
        <Button title="Stop this turn" onClick={() => chat.request("oar/turn/stop", {})}>
          <Icon name="debug-stop" />
          <span class="unseen">Stop</span>
        </Button>
      )}
      {sendAction === "steer" && !empty && (
        <Button title="Send when this turn has ended (Alt+Enter)" onClick={() => send("queue")}>
          Queue
        </Button>
      )}
      <Button
        primary
        disabled={empty}
        busy={Boolean(draft.sending.value)}
        title={SEND[sendAction].hint}
        onClick={send}
      >
        {SEND[sendAction].label}
      </Button>
    </>
  );
}

function PickerView({ picker: { id, label, value, choices, freeText } }: { picker: Picker }): JSX.Element {
  const chat = useChat();
  const pick = async (choice: string) => {
    const picked = choice === TYPE_ANOTHER ? await call("prompt", label, value) : choice;
    if (picked === undefined) return;
    chat.focus.value = "composer";
    await chat.request("oar/conversation/update", { picks: { [id]: picked } });
  };
  return (
    <span class="picker">
      {!SELF_EVIDENT.includes(id) && <span aria-hidden="true">{label}:</span>}
      <Select
        label={label}
        value={value}
        choices={freeText ? [...choices, { id: TYPE_ANOTHER, label: "Other…" }] : choices}
        onChange={pick}
      />
    </span>
  );
}
