/** Notifications turn `[text](command:…)` into a link, and lists turn `$(name)` into an icon. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}
