/** The files that a turn changed, each with its hunks, and undo and redo for all three. */

import type { JSX } from "preact";
import { count } from "../../format";
import type { ChangeSummary, FileChange, UndoParams } from "../../protocol.gen";
import { call } from "../host";
import { Counts, Patch } from "../ui/Code";
import { Button, Fold, Icon, IconButton } from "../ui/controls";
import { useFetched } from "../ui/hooks";
import { useChat } from "./chat";

const ICONS: Record<FileChange["change"], string> = {
  added: "diff-added",
  modified: "diff-modified",
  deleted: "diff-removed",
};

export function Changes({ turnId, summary }: { turnId: string; summary: ChangeSummary }): JSX.Element {
  const { files, undone } = summary;
  const words =
    undone === files
      ? `${count(files, "file")} undone`
      : `${count(files, "file")} changed${undone ? `, ${undone} undone` : ""}`;
  return (
    <Fold
      class="changes"
      summary={
        <>
          <span class="clip">{words}</span>
          <Counts {...summary} />
        </>
      }
      tools={
        <>
          {undone > 0 && <Undo what="Turn" turnId={turnId} undone />}
          {undone < files && <Undo what="Turn" turnId={turnId} undone={false} />}
          <Button onClick={() => call("review", turnId)}>Review</Button>
        </>
      }
    >
      <Files turnId={turnId} summary={summary} />
    </Fold>
  );
}

function Files({ turnId, summary }: { turnId: string; summary: ChangeSummary }): JSX.Element {
  const chat = useChat();
  const result = useFetched(() => chat.request("oar/turn/changes", { turnId }), [summary], "changes");
  if (result && !result.files.length) return <p class="muted">These changes are no longer kept.</p>;
  return (
    <>
      {result?.files.map((file) => (
        <File key={file.path} turnId={turnId} file={file} />
      ))}
    </>
  );
}

function File({ turnId, file }: { turnId: string; file: FileChange }): JSX.Element {
  const { path, hunks, skipped, undone } = file;
  return (
    <Fold
      class={undone ? "file undone" : "file"}
      summary={
        <>
          <Icon name={ICONS[file.change]} label={file.change} />
          <span class="clip name" title={path}>
            {path}
          </span>
          <Counts {...file} />
          {file.doubtful && (
            <span class="tag" title="Perhaps not this turn's doing, so Undo Turn leaves it alone">
              Doubtful
            </span>
          )}
          {file.binary && <span class="tag">Binary</span>}
          {skipped && (
            <span class="tag" title={skipped}>
              Not kept
            </span>
          )}
        </>
      }
      tools={
        !skipped && (
          <>
            {!file.binary && (
              <IconButton
                icon="diff"
                label={`Open Changes to ${path}`}
                onClick={() => call("review", turnId, path)}
              />
            )}
            <Undo what={path} turnId={turnId} paths={[path]} undone={undone} />
          </>
        )
      }
    >
      {skipped ??
        (hunks.length > 0 &&
          hunks.map((hunk) => (
            <div key={hunk.id} class={hunk.undone ? "panel undone" : "panel"}>
              <div class="line">
                <span class="grow muted">
                  Line {hunk.line}
                  {hunk.undone && ", undone"}
                </span>
                <Undo
                  what={`Change at Line ${hunk.line}`}
                  turnId={turnId}
                  hunks={[hunk.id]}
                  undone={hunk.undone}
                />
              </div>
              <Patch patch={hunk.patch.replace(/^@@.*\n/, "")} />
            </div>
          )))}
    </Fold>
  );
}

function Undo({
  what,
  undone,
  ...params
}: { what: string; undone: boolean } & Omit<UndoParams, "conversationId">): JSX.Element {
  const chat = useChat();
  const run = () => call("undo", { conversationId: chat.id, ...params }, undone);
  return (
    <IconButton
      icon={undone ? "redo" : "discard"}
      label={`${undone ? "Redo" : "Undo"} ${what}`}
      onClick={run}
    />
  );
}
