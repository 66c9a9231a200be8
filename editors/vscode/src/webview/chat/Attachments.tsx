/** What goes with a message: its chips, and files that are pasted or dropped. */

import type { JSX } from "preact";
import { fileName } from "../../format";
import type { Attachment } from "../../protocol.gen";
import { call } from "../host";
import { Icon, IconButton } from "../ui/controls";
import type { Chat } from "./chat";

const ICONS = { file: "file", selection: "selection", diagnostics: "warning", diff: "diff" };
const URI_LISTS = ["application/vnd.code.uri-list", "text/uri-list"];

interface ChipProps {
  icon: string;
  label: string;
  problem?: string;
  open?: () => unknown;
  remove?: () => unknown;
}

export function Chip({ icon, label, problem, open, remove }: ChipProps): JSX.Element {
  const text = problem ? `${label}: ${problem}` : label;
  return (
    <span class={problem ? "chip problem" : "chip"} title={text}>
      <Icon name={problem ? "warning" : icon} />
      {open ? (
        <button type="button" class="clip" onClick={open}>
          {text}
        </button>
      ) : (
        <span class="clip">{text}</span>
      )}
      {remove && <IconButton icon="close" label={`Remove ${label}`} onClick={remove} />}
    </span>
  );
}

export function AttachmentChip({
  attachment,
  remove,
}: {
  attachment: Attachment;
  remove?: () => unknown;
}): JSX.Element {
  const { kind = "file", name, path, mimeType, startLine, endLine } = attachment;
  const lines = startLine ? `:${startLine}${endLine && endLine !== startLine ? `-${endLine}` : ""}` : "";
  return (
    <Chip
      icon={mimeType?.startsWith("image/") ? "file-media" : ICONS[kind]}
      label={name ?? (path ? fileName(path) + lines : kind)}
      open={path ? () => call("openFile", path, startLine) : undefined}
      remove={remove}
    />
  );
}

export function holdsFiles(transfer: DataTransfer | null): boolean {
  return Boolean(transfer?.types.some((type) => type === "Files" || URI_LISTS.includes(type)));
}

/** Files from the editor's own views come as addresses, and those from outside as content. */
export async function attachTransfer(chat: Chat, transfer: DataTransfer): Promise<void> {
  const files = [...transfer.files];
  const uris = URI_LISTS.map((type) => transfer.getData(type))
    .find(Boolean)
    ?.split(/\r?\n/)
    .filter((line) => line && !line.startsWith("#"));
  chat.draft.attach(files.length ? await Promise.all(files.map(read)) : await call("attach", uris ?? []));
}

function read(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const url = reader.result as string;
      resolve({
        kind: "file",
        name: file.name,
        mimeType: file.type || undefined,
        data: url.slice(url.lastIndexOf(",") + 1),
      });
    };
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
