/** The list that `/` and `@` open above the composer. */

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Completion, CompletionResult } from "../../protocol.gen";
import { Icon } from "../ui/controls";
import { useChat } from "./chat";

const ICONS: Record<Completion["kind"], string> = {
  command: "terminal",
  file: "file",
  folder: "folder",
  context: "mention",
};

interface Offer extends CompletionResult {
  field: HTMLTextAreaElement;
  /** The text before the cursor that it was made for. */
  before: string;
}

export interface Completing {
  /** Asks again for the text before the cursor. */
  update(field: HTMLTextAreaElement): Promise<void>;
  close(): void;
  /** Whether the list took the key. */
  keyDown(event: KeyboardEvent): boolean;
  activeId?: string;
  list: JSX.Element | null;
}

export function useCompletions(): Completing {
  const chat = useChat();
  const [offer, setOffer] = useState<Offer>();
  const [index, setIndex] = useState(0);
  const asked = useRef(0);
  const completions = offer?.completions ?? [];

  const close = () => {
    asked.current++;
    setOffer(undefined);
  };

  const update = async (field: HTMLTextAreaElement) => {
    const before = beforeCursor(field);
    if (!/^\/|@[^\n]*$/.test(before)) return close();
    const mine = ++asked.current;
    const result = await chat.request("oar/composer/complete", { text: before }).catch(() => undefined);
    if (mine !== asked.current) return;
    setOffer(result && { ...result, field, before });
    setIndex(0);
  };

  const accept = ({ text, kind }: Completion) => {
    if (!offer) return;
    const { field, before, prefix } = offer;
    field.setSelectionRange(before.length - prefix.length, field.selectionStart);
    close();
    // Unlike setting the value, this keeps the field's undo history.
    document.execCommand("insertText", false, kind === "folder" ? text : `${text} `);
  };

  const keyDown = ({ key, shiftKey }: KeyboardEvent) => {
    const chosen = completions[index];
    if (!offer || !chosen || shiftKey) return false;
    if (key === "ArrowDown" || key === "ArrowUp")
      setIndex((index + (key === "ArrowUp" ? completions.length - 1 : 1)) % completions.length);
    else if (key === "Escape") close();
    else if (key === "Tab" || (key === "Enter" && completes(chosen, offer))) accept(chosen);
    else return false;
    return true;
  };

  const list = completions.length ? (
    <ul
      id="completions"
      class="popup"
      role="listbox"
      aria-label="Completions"
      onMouseDown={(event) => event.preventDefault()}
    >
      {completions.map((completion, place) => (
        <li
          key={completion.text}
          id={`completion-${place}`}
          role="option"
          aria-selected={place === index}
          ref={(element) => void (place === index && element?.scrollIntoView({ block: "nearest" }))}
          onClick={() => accept(completion)}
        >
          <Icon name={ICONS[completion.kind]} />
          <span class="clip">{completion.text}</span>
          <span class="clip muted small grow">{completion.detail}</span>
        </li>
      ))}
    </ul>
  ) : null;

  return { update, close, keyDown, list, activeId: list ? `completion-${index}` : undefined };
}

/** Not if the entry is already spelled out, or was offered for earlier text and no longer fits. */
function completes({ text }: Completion, { field, before, prefix }: Offer): boolean {
  const now = beforeCursor(field);
  const stillFits = now.startsWith(before) && text.startsWith(prefix + now.slice(before.length));
  return (now === before || stillFits) && !now.endsWith(text);
}

function beforeCursor(field: HTMLTextAreaElement): string {
  return field.value.slice(0, field.selectionStart);
}
