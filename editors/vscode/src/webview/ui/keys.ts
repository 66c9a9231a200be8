/** Key presses, told apart from those of an input method. */

/** Safari ends the composition first, and leaves only the code 229 to tell by. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** A key handler that submits on Enter, but not on Shift+Enter, nor on the Enter that confirms an input-method choice. */
export function onEnter(submit: () => unknown): (event: KeyboardEvent) => unknown {
  return (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    return submit();
  };
}
