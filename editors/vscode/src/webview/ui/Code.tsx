/** Code, diffs and program output. */

import DOMPurify from "dompurify";
import highlighter from "highlight.js/lib/common";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import powershell from "highlight.js/lib/languages/powershell";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import stripAnsi from "strip-ansi";
import { revealed } from "../../format";
import { call } from "../host";
import { CopyButton, IconButton } from "./controls";

highlighter.registerLanguage("dockerfile", dockerfile);
highlighter.registerLanguage("powershell", powershell);

/** Code is coloured up to these lengths, so that no frame waits for it. */
const COLOURED = { growing: 2_000, finished: 30_000 };
const DIFF_LINES = 300;
const DIFF_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "range" };

export function Highlighted({
  text,
  language,
  growing,
}: {
  text: string;
  language: string;
  growing?: boolean;
}): JSX.Element {
  const wanted =
    text.length <= COLOURED[growing ? "growing" : "finished"] && highlighter.getLanguage(language);
  const html = useMemo(() => {
    if (!wanted) return undefined;
    const { value } = highlighter.highlight(text, { language, ignoreIllegals: true });
    return DOMPurify.sanitize(value, { ALLOWED_TAGS: ["span"], ALLOWED_ATTR: ["class"] });
  }, [text, language, wanted]);
  return html ? <code key="coloured" dangerouslySetInnerHTML={{ __html: html }} /> : <code>{text}</code>;
}

export function CodeBlock(props: { text: string; language: string; growing: boolean }): JSX.Element {
  return (
    <div class="code-block">
      <div class="line">
        <span class="grow muted">{props.language}</span>
        <IconButton icon="insert" label="Insert at Cursor" onClick={() => call("insert", props.text)} />
        <CopyButton text={props.text} label="Copy Code" />
      </div>
      <pre tabIndex={0}>
        <Highlighted {...props} />
      </pre>
    </div>
  );
}

export function Patch({ patch }: { patch: string }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const lines = patch.replace(/\n$/, "").split(/\r?\n/);
  const hidden = whole ? 0 : Math.max(0, lines.length - DIFF_LINES);
  return (
    <pre class="patch" tabIndex={0}>
      <code>
        {lines.slice(0, lines.length - hidden).map((line) => (
          <div class={DIFF_CLASSES[line.charAt(0)]}>{revealed(line) || " "}</div>
        ))}
        {hidden > 0 && (
          <button type="button" class="link" onClick={() => setWhole(true)}>
            Show {hidden} more lines
          </button>
        )}
      </code>
    </pre>
  );
}

export function Counts({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="counts">
      {added > 0 && <span class="added">+{added}</span>}
      {removed > 0 && <span class="removed">−{removed}</span>}
    </span>
  );
}

/** Stays at its end as it grows, if `follow` is set. */
export function Output({ text, follow }: { text: string; follow?: boolean }): JSX.Element {
  return (
    <pre class={follow ? "output follow" : "output"} tabIndex={0}>
      <code>{stripAnsi(text)}</code>
    </pre>
  );
}
