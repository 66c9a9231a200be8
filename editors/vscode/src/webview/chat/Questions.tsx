/** The body of a question card: one choice, several, free text, or the fields of a form. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { describe, type Answer } from "../../bridge";
import type { Choice, Item, Question } from "../../protocol.gen";
import { Button, Note } from "../ui/controls";
import { onEnter } from "../ui/keys";
import { useChat } from "./chat";

/** By the question's id, which a model chooses and which can be any word. */
export type Answers = Map<string, Answer>;

const BLANK: Answer = { picked: [], text: "" };
const YES_OR_NO: Choice[] = [
  { id: "true", label: "Yes" },
  { id: "false", label: "No" },
];

function choicesOf(question: Question): Choice[] {
  return question.type === "boolean" && !question.choices.length ? YES_OR_NO : question.choices;
}

function values({ picked, text }: Answer = BLANK): string[] {
  return text.trim() ? [...picked, text.trim()] : picked;
}

/** The answers so far, as a message. */
export function inWords(questions: Question[], answers: Answers): string {
  const lines = questions.flatMap((question) => {
    const labels = values(answers.get(question.id)).map(
      (value) => choicesOf(question).find(({ id }) => id === value)?.label ?? value,
    );
    return labels.length ? [`${question.text} ${labels.join(", ")}`] : [];
  });
  return lines.join("\n");
}

interface QuestionsProps {
  item: Item;
  questions: Question[];
  answers: Answers;
  setAnswers: (answers: Answers) => void;
}

export function Questions({ item, questions, answers, setAnswers }: QuestionsProps): JSX.Element {
  const chat = useChat();
  const [problem, setProblem] = useState<string>();
  const answered = questions.filter(({ id }) => values(answers.get(id)).length);
  const complete = questions.every((question) => !question.required || answered.includes(question));
  const send = (given: Question[]) => {
    const entries = given.map(
      ({ id, multiple }) => [id, multiple ? values(answers.get(id)) : values(answers.get(id))[0]!] as const,
    );
    return chat
      .answer({ itemId: item.id, answers: Object.fromEntries(entries) })
      .catch((error) => setProblem(describe(error).message));
  };
  return (
    <>
      {item.text && <p class="plain">{item.text}</p>}
      {questions.map((question) => (
        <Field
          key={question.id}
          name={`${item.id} ${question.id}`}
          question={question}
          answer={answers.get(question.id) ?? BLANK}
          change={(answer) => setAnswers(new Map(answers).set(question.id, answer))}
          submit={() => complete && send(answered)}
        />
      ))}
      {problem && <Note tone="error" text={problem} />}
      <div class="buttons">
        <Button primary disabled={!complete} onClick={() => send(answered)}>
          Submit
        </Button>
        <Button onClick={() => send([])}>Skip</Button>
      </div>
    </>
  );
}

interface FieldProps {
  name: string;
  question: Question;
  answer: Answer;
  change: (answer: Answer) => void;
  submit: () => unknown;
}

function Field({ name, question, answer, change, submit }: FieldProps): JSX.Element {
  const { multiple, type } = question;
  const choices = choicesOf(question);
  const takesText = !choices.length || (question.freeText && type !== "boolean");
  const toggle = (id: string) => {
    const picked = answer.picked.includes(id)
      ? answer.picked.filter((each) => each !== id)
      : [...answer.picked, id];
    change(multiple ? { ...answer, picked } : { picked: [id], text: "" });
  };
  return (
    <fieldset onKeyDown={onEnter(submit)}>
      <legend>
        {question.header && <span class="tag">{question.header}</span>} {question.text}{" "}
        <span class="muted small">{multiple ? "Select several" : !question.required && "Optional"}</span>
      </legend>
      {choices.map(({ id, label, description }) => (
        <label key={id} class="choice">
          <input
            type={multiple ? "checkbox" : "radio"}
            name={name}
            checked={answer.picked.includes(id)}
            onChange={() => toggle(id)}
          />
          <span>
            {label}
            {description && description !== label && <span class="muted small block">{description}</span>}
          </span>
        </label>
      ))}
      {takesText && (
        <input
          inputMode={type === "text" ? "text" : "decimal"}
          aria-label={choices.length ? "Another answer" : question.text}
          placeholder={choices.length ? "Something else" : type === "text" ? "" : "A number"}
          value={answer.text}
          onInput={(event) =>
            change({ picked: multiple ? answer.picked : [], text: event.currentTarget.value })
          }
        />
      )}
    </fieldset>
  );
}
