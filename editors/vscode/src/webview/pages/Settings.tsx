/** Settings → Providers, drawn from the server's description of each page. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Job, ProgramRow, SettingsPage } from "../../protocol.gen";
import { call, request } from "../host";
import { Output } from "../ui/Code";
import { Actions, Button, CopyButton, Icon, Note } from "../ui/controls";
import { useFetched } from "../ui/hooks";
import { onEnter } from "../ui/keys";
import { FileLink } from "../ui/Markdown";
import { FieldView } from "./Field";
import { Tabs } from "./Tabs";

const JOB_ICONS: Record<Job["status"], string> = {
  running: "loading",
  completed: "pass-filled",
  failed: "error",
  stopped: "circle-slash",
};

export function SettingsPages({ wanted }: { wanted: { id?: string } }): JSX.Element | null {
  const settings = useFetched(() => request("oar/provider/settings", {}), [], "providers");
  const [selected, select] = useState(wanted.id);
  useEffect(() => void (wanted.id && select(wanted.id)), [wanted]);
  if (!settings) return null;

  const page = settings.pages.find(({ id }) => id === selected) ?? settings.pages[0];
  const tabs = settings.pages.map(({ id, title, ready, job }) => ({
    id,
    label: (
      <>
        <span class="grow">{title}</span>
        {job?.status === "running" ? (
          <Icon name="loading" label="Busy" />
        ) : (
          ready && <Icon name="pass-filled" label="Ready" />
        )}
      </>
    ),
  }));
  return (
    <Tabs label="Providers" tabs={tabs} selected={page?.id ?? ""} select={select}>
      {settings.problem && <Note tone="error" text={settings.problem} />}
      {page && <Page page={page} />}
      <p class="muted small">
        Kept in <FileLink path={settings.path}>{settings.path}</FileLink>, keys apart.
      </p>
    </Tabs>
  );
}

function Page({ page }: { page: SettingsPage }): JSX.Element {
  return (
    <>
      <header>
        <h2>{page.title}</h2>
        <p class="muted">{page.summary}</p>
      </header>
      <div class="box">
        <div class="fact">
          <Icon
            name={page.ready ? "pass-filled" : "circle-large"}
            label={page.ready ? "Ready" : "Not ready"}
          />
          <span class="grow" role="status">
            {page.status}
          </span>
          <div class="buttons">
            <Actions actions={page.actions} lead={!page.ready} />
          </div>
        </div>
        {page.program && <Program program={page.program} />}
      </div>
      {page.job && <JobView key={page.job.id} job={page.job} />}
      {page.fields.map((field) => (
        <FieldView key={field.id} provider={page.id} field={field} />
      ))}
    </>
  );
}

function Program({ program: { name, version, path, actions } }: { program: ProgramRow }): JSX.Element {
  return (
    <div class="fact">
      <Icon name="terminal" />
      <span class="grow">
        {name} {version}
        <span class="muted small block">{path ?? "Not installed"}</span>
      </span>
      <div class="buttons">
        <Actions actions={actions} lead={!path} />
      </div>
    </div>
  );
}

function JobView({ job }: { job: Job }): JSX.Element {
  const [line, setLine] = useState("");
  const { id: jobId, url, code, inputLabel } = job;
  const running = job.status === "running";
  const submit = () => request("oar/job/input", { jobId, text: line }).then(() => setLine(""));
  return (
    <section class="box job" aria-label={job.title} data-status={job.status}>
      <div class="fact">
        <Icon name={JOB_ICONS[job.status]} label={job.status} />
        <strong class="grow">{job.title}</strong>
        <Button onClick={() => request("oar/job/stop", { jobId })}>{running ? "Stop" : "Dismiss"}</Button>
      </div>
      {running && (url || code) && (
        <div class="fact" role="status">
          {code && (
            <>
              <code class="device-code">{code}</code>
              <CopyButton text={code} label="Copy Code" />
            </>
          )}
          {url && (
            <>
              <span class="grow clip muted" title={url}>
                {url}
              </span>
              <CopyButton text={url} label="Copy Link" />
              <Button primary onClick={() => call("act", { id: "open", label: "Open", url })}>
                Open in Browser
              </Button>
            </>
          )}
        </div>
      )}
      {running && inputLabel && (
        <div class="fact">
          <input
            class="grow"
            aria-label={inputLabel}
            placeholder={inputLabel}
            value={line}
            onInput={(event) => setLine(event.currentTarget.value)}
            onKeyDown={onEnter(submit)}
          />
          <Button disabled={!line} onClick={submit}>
            Submit
          </Button>
        </div>
      )}
      {job.output && <Output text={job.output} follow />}
    </section>
  );
}
