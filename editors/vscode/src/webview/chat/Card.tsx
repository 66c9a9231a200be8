/** Approvals and the plan board. A card never takes the keyboard by itself, so typing cannot answer one. */

import { useComputed, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { revealed } from "../../format";
import type { Card, Item } from "../../protocol.gen";
import { call, useMessage } from "../host";
import { Button, Fold, Icon, IconButton } from "../ui/controls";
import { giveKeyboard } from "../ui/keyboard";
import { onEnter } from "../ui/keys";
import { Markdown } from "../ui/Markdown";
import { useChat } from "./chat";
import { inWords, Questions, type Answers } from "./Questions";
import type { ItemProps } from "./Row";
import { ToolInput } from "./Tool";

const ICONS: Record<Card["type"], string> = { approval: "shield", question: "question", plan: "checklist" };

interface BodyProps {
  item: Item;
  card: Card;
  comment: string;
  setComment: (text: string) => void;
}

export function CardView({ item }: ItemProps): JSX.Element {
  const chat = useChat();
  const element = useRef<HTMLElement>(null);
  // What was typed outlives a card that expires.
  const typed = useComputed(() => chat.draft.cards.value.find(({ itemId }) => itemId === item.id)).value;
  const comment = typed?.comment ?? "";
  const answers: Answers = new Map(typed?.answers);
  const setComment = (comment: string) => chat.draft.fillIn(item.id, { comment });
  const setAnswers = (answers: Answers) => chat.draft.fillIn(item.id, { answers: [...answers] });
  const forget = () => chat.draft.fillIn(item.id);
  useEffect(() => void (item.status === "answered" && typed && forget()), [item.status, typed]);
  useSignalEffect(() => {
    if (chat.focus.value !== "card" || !element.current) return;
    chat.detail.value = undefined;
    chat.focus.value = undefined;
    requestAnimationFrame(() => giveKeyboard(element.current));
  });

  const card = item.card!;
  if (item.status !== "pending")
    return (
      <Closed item={item} card={card} typed={comment || inWords(card.questions, answers)} forget={forget} />
    );
  const body = { item, card, comment, setComment };
  return (
    <section ref={element} class={`open-card ${card.type}`} aria-label={card.title} tabIndex={-1}>
      <h3>
        <Icon name={ICONS[card.type]} />
        <span>{revealed(card.title)}</span>
      </h3>
      {card.type === "approval" && <Approval {...body} />}
      {card.type === "plan" && <PlanBoard {...body} />}
      {card.type === "question" && (
        <Questions item={item} questions={card.questions} answers={answers} setAnswers={setAnswers} />
      )}
    </section>
  );
}

function Approval({ item, card, comment, setComment }: BodyProps): JSX.Element {
  const chat = useChat();
  const answer = (id: string) =>
    chat.answer({
      itemId: item.id,
      choices: [id],
      text: (id === "deny" && comment) || undefined,
    });
  return (
    <>
      {item.text && <p class="plain muted">{revealed(item.text)}</p>}
      {card.tool && (
        <div class="panel">
          <ToolInput tool={card.tool} />
        </div>
      )}
      <div class="buttons">
        {card.choices.map(({ id, label, description }, index) => (
          <Button primary={index === 0} title={description} onClick={() => answer(id)}>
            {label}
          </Button>
        ))}
      </div>
      {card.choices.map(
        ({ label, description }) =>
          description && (
            <p class="muted small">
              {label} · {revealed(description)}
            </p>
          ),
      )}
      <input
        aria-label="Reason to deny"
        placeholder="Deny with a reason"
        value={comment}
        onInput={(event) => setComment(event.currentTarget.value)}
        onKeyDown={onEnter(() => comment.trim() && answer("deny"))}
      />
    </>
  );
}

function PlanBoard({ item, card, comment, setComment }: BodyProps): JSX.Element {
  const chat = useChat();
  const [document, setDocument] = useState<string>();
  useEffect(() => void call("editedPlan", item.id).then(setDocument), []);
  useMessage("plan", ({ itemId, text }) => itemId === item.id && setDocument(text));

  const edited = document?.trim() && document.trim() !== item.text.trim() ? document : undefined;
  const revision = [comment.trim(), edited].filter(Boolean).join("\n\n");
  const texts: Record<string, string | undefined> = { revise: revision, autopilot: edited };
  const answer = (id: string) => chat.answer({ itemId: item.id, choices: [id], text: texts[id] });
  const discard = () => call("resetPlan", item.id, item.text).then(() => setDocument(undefined));
  return (
    <>
      <div class="panel">
        <div class="line">
          <span class="grow muted">{edited ? "With your edits" : "Plan"}</span>
          {edited && <IconButton icon="discard" label="Discard Edits" onClick={discard} />}
          <IconButton
            icon="edit"
            label="Edit as a Document"
            onClick={() => call("editPlan", item.id, edited ?? item.text)}
          />
        </div>
        <Markdown text={edited ?? item.text} />
      </div>
      <textarea
        aria-label="Comments on the plan"
        placeholder="What should change?"
        rows={1}
        value={comment}
        onInput={(event) => setComment(event.currentTarget.value)}
        onKeyDown={onEnter(() => revision && answer("revise"))}
      />
      <div class="buttons">
        {card.choices.map(({ id, label, description }, index) => (
          <Button
            primary={comment.trim() ? id === "revise" : index === 0}
            disabled={id === "revise" && !revision}
            title={description}
            onClick={() => answer(id)}
          >
            {label}
          </Button>
        ))}
      </div>
    </>
  );
}

interface ClosedProps {
  item: Item;
  card: Card;
  typed: string;
  forget: () => void;
}

function Closed({ item, card, typed, forget }: ClosedProps): JSX.Element {
  const chat = useChat();
  const outcome = card.outcome ?? (item.status === "expired" ? "Expired" : "Answered");
  const send = () => chat.draft.take({ text: typed, attachments: [] }).then(forget);
  return (
    <>
      <Fold
        summary={
          <>
            <Icon name={ICONS[card.type]} />
            <span class="clip">{card.questions[0]?.text ?? card.title}</span>
            <span class="clip outcome" title={outcome}>
              {outcome}
            </span>
          </>
        }
      >
        {card.type === "plan" && <Markdown text={item.text} />}
        {card.tool && (
          <div class="panel">
            <ToolInput tool={card.tool} />
          </div>
        )}
        {card.questions.map(({ text }) => (
          <p class="plain">{text}</p>
        ))}
        <p class="plain muted">{outcome}</p>
      </Fold>
      {item.status === "expired" && typed && (
        <div class="open-card">
          <p class="muted">This card has expired. You had written:</p>
          <p class="plain">{typed}</p>
          <div class="buttons">
            <Button primary onClick={send}>
              Send as a message
            </Button>
          </div>
        </div>
      )}
    </>
  );
}
