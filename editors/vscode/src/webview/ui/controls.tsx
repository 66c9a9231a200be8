/** The small parts that every page is made of. */

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Action, Choice } from "../../protocol.gen";
import { call } from "../host";

/** Without a `label` it is decoration, hidden from screen readers. */
export function Icon({ name, label }: { name: string; label?: string }): JSX.Element {
  const classes = `codicon codicon-${name}${name === "loading" ? " codicon-modifier-spin" : ""}`;
  return label ? (
    <span class={classes} role="img" aria-label={label} title={label} />
  ) : (
    <span class={classes} aria-hidden="true" />
  );
}

interface ButtonProps {
  onClick: () => unknown;
  primary?: boolean;
  disabled?: boolean;
  /** Its work was started some other way, and is under way. */
  busy?: boolean;
  title?: string;
  children: ComponentChildren;
}

/** The second click of a double click could land on whatever the first has put there, such as the next card. */
function isSecondClick(event: MouseEvent): boolean {
  return event.detail > 1;
}

/** Ignores a press while the last is being carried out. */
export function Button({ onClick, primary, busy, children, ...rest }: ButtonProps): JSX.Element {
  const [pressed, setPressed] = useState(false);
  const press = async (event: MouseEvent) => {
    if (pressed || isSecondClick(event)) return;
    setPressed(true);
    try {
      await onClick();
    } finally {
      setPressed(false);
    }
  };
  return (
    <button
      type="button"
      class={primary ? "button primary" : "button"}
      aria-busy={busy || pressed}
      onClick={press}
      {...rest}
    >
      {children}
    </button>
  );
}

export function IconButton({
  icon,
  label,
  onClick,
  ...rest
}: {
  icon: string;
  label: string;
  onClick: () => unknown;
  disabled?: boolean;
}): JSX.Element {
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      onClick={(event) => isSecondClick(event) || onClick()}
      {...rest}
    >
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ text, label }: { text: string | (() => string); label: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await call("copy", typeof text === "string" ? text : text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return <IconButton icon={copied ? "check" : "copy"} label={copied ? "Copied" : label} onClick={copy} />;
}

export function Actions({ actions = [], lead = true }: { actions?: Action[]; lead?: boolean }): JSX.Element {
  return (
    <>
      {actions.map((action, index) => (
        <Button key={action.id} primary={lead && index === 0} onClick={() => call("act", action)}>
          {action.label}
        </Button>
      ))}
    </>
  );
}

interface NoteProps {
  tone: "info" | "warning" | "error";
  text: string;
  /** Part of the record, so a screen reader does not call it out each time it is drawn. */
  quiet?: boolean;
  actions?: Action[];
  children?: ComponentChildren;
}

export function Note({ tone, text, quiet, actions, children }: NoteProps): JSX.Element {
  return (
    <div class={`note ${tone}`} role={tone === "error" && !quiet ? "alert" : undefined}>
      <Icon name={tone} />
      <div class="grow">
        <p class="plain">{text}</p>
        <div class="buttons">
          <Actions actions={actions} />
          {children}
        </div>
      </div>
    </div>
  );
}

interface FoldProps {
  summary: ComponentChildren;
  /** Buttons at the end of the summary's line. */
  tools?: ComponentChildren;
  class?: string;
  /** How it stands until the user says otherwise. */
  open?: boolean;
  children?: ComponentChildren;
}

/** A line that unfolds. What it holds is not drawn until then. */
export function Fold({ summary, tools, children, open = false, class: kind = "" }: FoldProps): JSX.Element {
  const [chosen, setChosen] = useState<boolean>();
  const shown = chosen ?? open;
  const line = useRef<HTMLDivElement>(null);
  // The transcript grows upwards, which would push the line that was clicked out of sight.
  useLayoutEffect(() => void (chosen && line.current?.scrollIntoView({ block: "nearest" })), [chosen]);
  return (
    <div class={`fold ${kind}`}>
      <div class="line" ref={line}>
        {children ? (
          <button type="button" class="summary" aria-expanded={shown} onClick={() => setChosen(!shown)}>
            {summary}
            <Icon name={shown ? "chevron-down" : "chevron-right"} />
          </button>
        ) : (
          <div class="summary">{summary}</div>
        )}
        {tools}
      </div>
      {shown && children && <div class="folded">{children}</div>}
    </div>
  );
}

interface SelectProps {
  value: string;
  choices: Choice[];
  onChange: (value: string) => unknown;
  label: string;
  id?: string;
}

export function Select({ value, choices, onChange, label, id }: SelectProps): JSX.Element {
  const all = choices.some((choice) => choice.id === value)
    ? choices
    : [{ id: value, label: value || "Choose…" }, ...choices];
  const change = async (select: HTMLSelectElement) => {
    const picked = select.value;
    select.value = value; // It shows what the server holds, which a refusal leaves as it was.
    await onChange(picked);
  };
  return (
    <select
      id={id}
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => change(event.currentTarget)}
      onKeyPress={ignoreTyping}
    >
      {all.map((choice: Choice) => (
        <option
          key={choice.id}
          value={choice.id}
          data-description={choice.description}
          aria-description={choice.description}
        >
          {choice.label}
        </option>
      ))}
    </select>
  );
}

/** Letters meant for the composer would otherwise change a closed picker: an "a" would mean Autopilot. */
function ignoreTyping(event: KeyboardEvent): void {
  if (event.target === event.currentTarget && /^\S$/.test(event.key)) event.preventDefault();
}

export function Bar({ fraction, label }: { fraction: number; label: string }): JSX.Element {
  const percent = Math.min(100, fraction * 100);
  return (
    <div class="bar" role="meter" aria-label={label} aria-valuenow={Math.round(percent)}>
      <div style={{ width: `${percent}%` }} />
    </div>
  );
}
