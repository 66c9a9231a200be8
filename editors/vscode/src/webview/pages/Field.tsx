import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { describe } from "../../bridge";
import type { Field } from "../../protocol.gen";
import { request } from "../host";
import { Button, Icon, Note, Select } from "../ui/controls";
import { onEnter } from "../ui/keys";

let lastChange: Promise<unknown> = Promise.resolve();

/** One change at a time, as a key is bound to the address that was saved before it. */
function configure(provider: string, values: Record<string, string>): Promise<unknown> {
  const send = () => request("oar/provider/configure", { provider, values });
  return (lastChange = lastChange.then(send, send));
}

/** One setting. It saves on Enter or on leaving it, except that a key waits for Enter or its button. */
export function FieldView({ provider, field }: { provider: string; field: Field }): JSX.Element {
  const { id, label, kind, choices } = field;
  const [typed, setTyped] = useState<string>();
  const [outcome, setOutcome] = useState<{ problem?: string }>();
  const saving = useRef<string | undefined>(undefined);
  useEffect(() => setTyped((text) => (text === saving.current ? undefined : text)), [field.value]);

  const save = async (value: string) => {
    saving.current = value;
    setOutcome(undefined);
    try {
      await configure(provider, { [id]: value });
      if (kind === "secret") setTyped(undefined);
      setOutcome({});
    } catch (error) {
      setOutcome({ problem: describe(error).message });
    }
  };
  const commit = () =>
    (kind === "secret" ? typed : typed !== undefined && typed !== field.value) && save(typed!);

  const toggle = (box: HTMLInputElement) => {
    box.checked = field.value === "true"; // It shows what the server holds.
    return save(String(!box.checked));
  };

  return (
    <div class="field">
      <div class="line">
        {kind === "switch" && (
          <input
            id={id}
            type="checkbox"
            role="switch"
            checked={field.value === "true"}
            onChange={(event) => toggle(event.currentTarget)}
          />
        )}
        <label for={id}>
          <strong>{label}</strong>
        </label>
        <span class="muted small" role="status">
          {outcome && !outcome.problem && (
            <>
              <Icon name="check" /> Saved
            </>
          )}
        </span>
      </div>
      {field.description && <p class="muted">{field.description}</p>}
      {kind === "choice" && (
        <Select id={id} label={label} value={field.value} choices={choices} onChange={save} />
      )}
      {kind !== "choice" && kind !== "switch" && (
        <div class="line">
          <input
            id={id}
            {...(kind === "secret" ? { type: "password" } : { type: "text", list: `${id} choices` })}
            inputMode={kind === "number" ? "decimal" : "text"}
            autocomplete="off"
            spellcheck={false}
            placeholder={field.placeholder}
            value={typed ?? field.value}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={onEnter(commit)}
            onBlur={() => kind !== "secret" && commit()}
          />
          <datalist id={`${id} choices`}>
            {choices.map((choice) => (
              <option value={choice.id}>{choice.label}</option>
            ))}
          </datalist>
          {kind === "secret" && (
            <Button primary disabled={!typed} onClick={commit}>
              Save
            </Button>
          )}
          {kind === "secret" && field.isSet && <Button onClick={() => save("")}>Remove</Button>}
        </div>
      )}
      {outcome?.problem && <Note tone="error" text={outcome.problem} />}
    </div>
  );
}
