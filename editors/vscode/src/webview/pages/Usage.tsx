/** Check Usage: a tab for each provider, and the overview. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { moment, relative } from "../../format";
import type { UsageBar, UsageResult, UsageTab } from "../../protocol.gen";
import { request } from "../host";
import { Actions, Bar, Button } from "../ui/controls";
import { useFetched } from "../ui/hooks";
import { Tabs } from "./Tabs";

const OVERVIEW = "Overview";
const refresh = () => request("oar/usage/read", { refresh: true });

export function UsagePage({ wanted }: { wanted: { provider?: string } }): JSX.Element | null {
  const usage = useFetched(() => request("oar/usage/read", { refresh: false }), [wanted], "usage");
  const [selected, select] = useState<string>();
  useEffect(() => {
    select(undefined);
    void refresh();
  }, [wanted]);
  if (!usage) return null;

  const tab = usage.tabs.find(({ title, providers }) =>
    selected ? title === selected : providers.includes(wanted.provider ?? ""),
  );
  const tabs = [OVERVIEW, ...usage.tabs.map(({ title }) => title)].map((title) => ({
    id: title,
    label: title,
  }));
  return (
    <Tabs label="Usage" tabs={tabs} selected={tab?.title ?? OVERVIEW} select={select}>
      {tab ? <Meters tab={tab} /> : <Overview usage={usage} />}
    </Tabs>
  );
}

function Meters({ tab }: { tab: UsageTab }): JSX.Element {
  return (
    <>
      <header>
        <h2>{tab.title}</h2>
        {tab.readAt && <p class="muted">Read {relative(tab.readAt)}</p>}
      </header>
      {tab.meters.map(({ label, text, fraction, resetsAt }) => (
        <div class="meter">
          <div class="line">
            <strong class="grow">{label}</strong>
            {text}
          </div>
          {fraction !== undefined && <Bar fraction={fraction} label={label} />}
          {resetsAt && (
            <p class="muted small">
              Resets {moment(resetsAt)} ({relative(resetsAt)})
            </p>
          )}
        </div>
      ))}
      {tab.note && <p class="plain muted">{tab.note}</p>}
      <div class="buttons">
        <Actions actions={tab.actions} lead={false} />
        <Button onClick={refresh}>Refresh</Button>
      </div>
    </>
  );
}

function Overview({ usage }: { usage: UsageResult }): JSX.Element {
  return (
    <>
      <header>
        <h2>{OVERVIEW}</h2>
        <p class="muted">{usage.total}</p>
      </header>
      {usage.byDay.length > 0 && <Days bars={usage.byDay} />}
      <Ranking title="By model" bars={usage.byModel} />
      <Ranking title="By folder" bars={usage.byFolder} />
    </>
  );
}

function Days({ bars }: { bars: UsageBar[] }): JSX.Element {
  const [pointed, point] = useState<UsageBar>();
  const shown = pointed ?? bars.findLast(({ tokens }) => tokens > 0) ?? bars.at(-1);
  return (
    <figure>
      <figcaption class="line">
        <h3 class="grow">By day</h3>
        <span class="muted">
          {shown?.label}: {shown?.text}
        </span>
      </figcaption>
      <div class="chart" role="list" onMouseLeave={() => point(undefined)}>
        {bars.map((bar) => (
          <div
            role="listitem"
            class={bar === shown ? "shown" : ""}
            aria-label={`${bar.label}: ${bar.text}`}
            tabIndex={bar.tokens ? 0 : undefined}
            onMouseEnter={() => point(bar)}
            onFocus={() => point(bar)}
          >
            {bar.tokens > 0 && <div style={{ height: `${bar.fraction * 100}%` }} />}
          </div>
        ))}
      </div>
      {bars.length > 1 && (
        <div class="line muted small">
          <span class="grow">{bars[0]?.label}</span>
          {bars.at(-1)?.label}
        </div>
      )}
    </figure>
  );
}

function Ranking({ title, bars }: { title: string; bars: UsageBar[] }): JSX.Element | null {
  if (!bars.length) return null;
  return (
    <figure>
      <figcaption>
        <h3>{title}</h3>
      </figcaption>
      {bars.map(({ label, text, fraction }) => (
        <div class="meter">
          <div class="line">
            <span class="grow clip" title={label}>
              {label}
            </span>
            <span class="muted">{text}</span>
          </div>
          <Bar fraction={fraction} label={label} />
        </div>
      ))}
    </figure>
  );
}
