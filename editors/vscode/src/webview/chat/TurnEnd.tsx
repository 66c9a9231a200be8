/** What follows a turn's last item: its progress or its ending, its changes and its usage. */

import type { JSX } from "preact";
import { duration, moment } from "../../format";
import type { Turn } from "../../protocol.gen";
import { call, status } from "../host";
import { CopyButton, Icon, IconButton, Note } from "../ui/controls";
import { useNow } from "../ui/hooks";
import { Changes } from "./Changes";
import { useChat } from "./chat";

const ENDINGS: Partial<Record<Turn["status"], string>> = { stopped: "Stopped", interrupted: "Interrupted" };

interface TurnEndProps {
  turn: Turn;
  last: boolean;
  replied: boolean;
}

export function TurnEnd({ turn, last, replied }: TurnEndProps): JSX.Element | null {
  const chat = useChat();
  if (turn.status === "waiting") return null;
  if (turn.status === "running") return status.value.problem ? null : <Progress turn={turn} />;

  const { failure, resumesAt } = turn;
  const timing = resumesAt
    ? `It resumes at ${moment(resumesAt)}.`
    : last && failure?.resetsAt && `Resets ${moment(failure.resetsAt)}.`;
  const facts = [turn.origin === "followUp" && "Follow-up", ENDINGS[turn.status], turn.usage?.line]
    .filter(Boolean)
    .join(" · ");
  const reply = () =>
    chat
      .replies(turn.id)
      .map(({ text }) => text)
      .join("\n\n");
  return (
    <div class="turn-end" data-status={turn.status}>
      {failure && (
        <Note
          tone={turn.status === "failed" ? "error" : "warning"}
          text={[failure.message, timing].filter(Boolean).join("\n")}
          actions={last ? failure.actions : []}
          quiet
        />
      )}
      {turn.changes && turn.changes.files > 0 && <Changes turnId={turn.id} summary={turn.changes} />}
      <div class="line">
        <span class="grow muted small usage">{facts}</span>
        <span class={last ? "tools" : "tools on-hover"}>
          {replied && <CopyButton label="Copy Reply" text={reply} />}
          <IconButton icon="repo-forked" label="Fork from Here" onClick={() => call("fork", turn.id)} />
        </span>
      </div>
    </div>
  );
}

function Progress({ turn }: { turn: Turn }): JSX.Element {
  const now = useNow();
  const time = turn.quietSince
    ? `no activity for ${duration(now - turn.quietSince)}`
    : duration(now - turn.startedAt);
  return (
    <div class="progress muted">
      <Icon name="loading" />
      <span>
        {turn.activity ?? (turn.origin === "compact" ? "Compacting" : "Working")} · {time}
      </span>
    </div>
  );
}
