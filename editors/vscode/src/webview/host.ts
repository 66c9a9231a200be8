/** The webview's end of the bridge. */

import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import {
  describe,
  Refusal,
  type Calls,
  type Method,
  type Params,
  type Result,
  type ServerStatus,
  type ToHost,
  type ToWebview,
  type View,
  type WebviewState,
} from "../bridge";

type Message<T extends ToWebview["type"]> = Extract<ToWebview, { type: T }>;

const vscode = acquireVsCodeApi<WebviewState>();
const post = (message: ToHost) => vscode.postMessage(message);
const pending = new Map<number, PromiseWithResolvers<unknown>>();
let nextId = 0;

export const view = signal<View>();
export const status = signal<ServerStatus>({ starts: 0 });

export function call<N extends keyof Calls>(
  name: N,
  ...args: Parameters<Calls[N]>
): Promise<Awaited<ReturnType<Calls[N]>>> {
  const answer = Promise.withResolvers<unknown>();
  pending.set(++nextId, answer);
  post({ type: "call", id: nextId, name, args });
  return answer.promise as Promise<Awaited<ReturnType<Calls[N]>>>;
}

export function request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  return call("request", method, params) as Promise<Result<M>>;
}

/** Returns the function that stops listening. */
export function listen<T extends ToWebview["type"]>(
  type: T,
  handle: (message: Message<T>) => void,
): () => void {
  const listener = ({ data, origin }: MessageEvent<ToWebview>) => {
    if (origin === window.origin && data.type === type) handle(data as Message<T>);
  };
  window.addEventListener("message", listener);
  return () => window.removeEventListener("message", listener);
}

export function useMessage<T extends ToWebview["type"]>(
  type: T,
  handle: (message: Message<T>) => void,
): void {
  const latest = useRef(handle);
  latest.current = handle;
  useEffect(() => listen(type, (message) => latest.current(message)), [type]);
}

export function connect(): void {
  listen("answer", ({ id, result, refusal }) => {
    if (refusal) pending.get(id)?.reject(new Refusal(refusal));
    else pending.get(id)?.resolve(result);
    pending.delete(id);
  });
  listen("status", (message) => (status.value = message.status));
  listen("view", (message) => {
    view.value = message.view;
    vscode.setState({ view: message.view });
  });
  listen("revealed", () => window.focus());
  // Whatever a button fails with is shown by the editor, so handlers need no catch of their own.
  window.addEventListener("unhandledrejection", (event) => void call("report", describe(event.reason)));
  for (const name of ["focus", "blur"])
    window.addEventListener(name, () => post({ type: "focus", focused: name === "focus" }));
  post({ type: "ready" });
  if (document.hasFocus()) post({ type: "focus", focused: true });
}
