import type { JSX } from "preact";
import { compact } from "../../format";
import type { ContextUse } from "../../protocol.gen";
import { call } from "../host";
import { Bar, Button } from "../ui/controls";

const NEARLY_FULL = 0.85;

/** How full the model's window is. It opens to show the parts. */
export function Gauge({ use: { used, limit, parts, compactsAt } }: { use: ContextUse }): JSX.Element {
  const fraction = limit ? used / limit : 0;
  const words = `${compact(used)}${limit ? ` of ${compact(limit)}` : ""} tokens`;
  return (
    <>
      <button
        type="button"
        class={fraction > NEARLY_FULL ? "gauge full" : "gauge"}
        popovertarget="context"
        title={`Context: ${words}`}
        aria-label={`Context: ${words}`}
      >
        {limit && (
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6" />
            <circle cx="8" cy="8" r="6" pathLength={1} stroke-dasharray={`${fraction} 1`} />
          </svg>
        )}
        {limit ? `${Math.round(fraction * 100)}%` : words}
      </button>
      <div id="context" class="context" popover="auto">
        <div class="line">
          <strong class="grow">Context</strong>
          {words}
        </div>
        {limit && <Bar fraction={fraction} label="Context used" />}
        {parts.map(({ label, tokens }) => (
          <div class="line">
            <span class="grow muted">{label}</span>
            {compact(tokens)}
          </div>
        ))}
        {compactsAt && <p class="muted">Compacts by itself at {compact(compactsAt)}.</p>}
        <div class="buttons">
          <Button onClick={() => call("run", "compact")}>Compact</Button>
          <Button onClick={() => call("run", "usage")}>Check Usage</Button>
        </div>
      </div>
    </>
  );
}
