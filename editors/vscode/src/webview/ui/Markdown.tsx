/**
 * Markdown as elements. No HTML is ever made from it: the parser's tokens become elements of a fixed set, links lead
 * only to the web or to files, and an image shows only if the server has vouched for it.
 */

import MarkdownIt, { type Token } from "markdown-it";
import { createContext, Fragment, h, type ComponentChild, type JSX } from "preact";
import { useContext, useMemo, useRef } from "preact/hooks";
import type { Media } from "../../protocol.gen";
import { call } from "../host";
import { CodeBlock } from "./Code";
import { Icon } from "./controls";
import { MediaView } from "./Media";

const parser = MarkdownIt({ html: false, linkify: true });
parser.linkify.set({ fuzzyLink: false }); // `main.py` is a file, not a site in Paraguay.

const WEB = /^(https?|mailto):/i;
const FILE = /^((?:[a-z]:[\\/])?[^:#]+)(?:(?::|#L)(\d+)(?:[-:]L?\d+)?|#.*)?$/i;
const PATH_IN_CODE =
  /^(?:[a-z]:)?(?:[\w.@~-]*[\\/][\w.@/\\[\]-]*\w\.[a-z]\w*(?::\d+(?:[-:]\d+)?)?|[\w.-]+\.[a-z]\w*:\d+(?:[-:]\d+)?)$/i;
const PATH_IN_TEXT = /((?<![\w./:@-])[\w./-]{1,200}\.[a-z]\w{0,9}:\d+(?:[-:]\d+)?)/i;

const Vouched = createContext<Media[] | undefined>(undefined);

/** The blocks of a growing text that can no longer change, and the source that they came from. */
interface Settled {
  source: string;
  blocks: ComponentChild[];
}

export function Markdown({
  text,
  media,
  growing = false,
}: {
  text: string;
  media?: Media[];
  growing?: boolean;
}): JSX.Element {
  const settled = useRef<Settled>({ source: "", blocks: [] });
  const blocks = useMemo(() => {
    const source = text.replace(/\r\n?/g, "\n");
    // A link can be defined after its use, so such a text is read once more, whole, when it ends.
    const stale = !source.startsWith(settled.current.source) || (!growing && source.includes("]:"));
    if (stale) settled.current = { source: "", blocks: [] };
    return extend(settled.current, source, growing);
  }, [text, growing]);
  return (
    <div class="markdown">
      <Vouched.Provider value={media}>{blocks}</Vouched.Provider>
    </div>
  );
}

/** Parses only what follows the settled blocks, so a chunk costs the same however long the reply is. */
function extend(settled: Settled, source: string, growing: boolean): ComponentChild[] {
  const tail = source.slice(settled.source.length);
  const tokens = parser.parse(tail, {});
  const starts = tokens.flatMap(({ level, nesting }, index) => (level === 0 && nesting >= 0 ? [index] : []));
  const fresh = starts.map((start, index) => (
    <Fragment key={settled.blocks.length + index}>
      {draw(tokens.slice(start, starts[index + 1]), growing && index === starts.length - 1)}
    </Fragment>
  ));
  const blocks = [...settled.blocks, ...fresh];

  // The last block may yet turn out to be part of the one before it, as a list's next item does.
  const line = tokens[starts.at(-2) ?? -1]?.map?.[0];
  if (line) {
    settled.source += `${tail.split("\n", line).join("\n")}\n`;
    settled.blocks = blocks.slice(0, -2);
  }
  return blocks;
}

function draw(tokens: Token[], growing = false): ComponentChild[] {
  const top: ComponentChild[] = [];
  const open: { token: Token; children: ComponentChild[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
    } else {
      const closed = token.nesting === -1 ? open.pop() : undefined;
      const inLink = open.some((outer) => outer.token.type === "link_open");
      (open.at(-1)?.children ?? top).push(
        closed ? container(closed.token, closed.children) : leaf(token, growing, inLink),
      );
    }
  }
  return top;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === "a") return <Link target={String(token.attrGet("href"))}>{children}</Link>;
  if (token.tag === "table")
    return (
      <div class="table" tabIndex={0}>
        <table>{children}</table>
      </div>
    );
  return h(token.tag, Object.fromEntries(token.attrs ?? []), children);
}

function leaf(token: Token, growing: boolean, inLink: boolean): ComponentChild {
  const { content } = token;
  switch (token.type) {
    case "inline":
      return draw(token.children ?? []);
    case "fence":
    case "code_block":
      return (
        <CodeBlock
          text={content.replace(/\n$/, "")}
          language={token.info.trim().split(/\s/)[0] ?? ""}
          growing={growing}
        />
      );
    case "code_inline":
      return !inLink && PATH_IN_CODE.test(content) ? (
        <Link target={content}>
          <code>{content}</code>
        </Link>
      ) : (
        <code>{content}</code>
      );
    case "image":
      return <Picture source={String(token.attrGet("src"))} alt={content} />;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return inLink
        ? content
        : content
            .split(PATH_IN_TEXT)
            .map((part, index) => (index % 2 ? <Link target={part}>{part}</Link> : part));
  }
}

function Link({ target, children }: { target: string; children: ComponentChild }): JSX.Element {
  if (WEB.test(target))
    return (
      <a href={target} title={target}>
        {children}
      </a>
    );
  const [, path, line] = FILE.exec(parser.normalizeLinkText(target)) ?? [];
  // Two leading slashes name another machine on Windows.
  if (!path || /^[\\/]{2}/.test(path)) return <>{children}</>;
  return (
    <FileLink path={path} line={line ? Number(line) : undefined}>
      {children}
    </FileLink>
  );
}

export function FileLink({
  path,
  line,
  children,
}: {
  path: string;
  line?: number;
  children: ComponentChild;
}): JSX.Element {
  const open = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    return call("openFile", path, line);
  };
  return (
    <a href="#" title={path} onClick={open}>
      {children}
    </a>
  );
}

function Picture({ source, alt }: { source: string; alt: string }): JSX.Element {
  const media = useContext(Vouched)?.find((each) => each.source === source);
  if (media) return <MediaView media={media} alt={alt} />;
  return (
    <span class="muted" title={source}>
      <Icon name="file-media" /> {alt || "Image"}
    </span>
  );
}
