import { useEffect } from "preact/hooks";
import type { Chat } from "./chat";

/** When the control that has the keyboard goes away, the keyboard goes to the view around it, or else the composer. */
export function useFocusRescue(chat: Chat): void {
  useEffect(() => {
    let last: { control: Element; detail: HTMLElement | null } | undefined;
    const note = ({ target }: FocusEvent) => {
      const control = target as Element;
      last = { control, detail: control.closest(".detail") };
    };
    const observer = new MutationObserver(() => {
      if (!last || last.control.isConnected) return;
      const { detail } = last;
      last = undefined;
      if (!document.hasFocus() || document.activeElement !== document.body) return;
      // One that has closed hands the keyboard back by itself.
      if (detail) detail.focus();
      else chat.focus.value = "composer";
    });
    document.addEventListener("focusin", note);
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      document.removeEventListener("focusin", note);
      observer.disconnect();
    };
  }, [chat]);
}
