/** Only the editor moves the keyboard into a webview. A page that answers late must not pull it from a typist. */

let next: HTMLElement | null | undefined;

window.addEventListener("focus", () => {
  next?.focus();
  next = undefined;
});

/** Focuses the element now, or else when the webview next has the keyboard. */
export function giveKeyboard(element: HTMLElement | null): void {
  next = undefined;
  if (document.hasFocus()) element?.focus();
  else next = element;
}
