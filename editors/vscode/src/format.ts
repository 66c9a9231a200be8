/** Numbers, times and names in words. */

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const relativeTime = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const compactNumber = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** "5m ago", "in 3h". */
export function relative(time: number): string {
  const distance = time - Date.now();
  const unit = UNITS.find(([, size]) => Math.abs(distance) >= size);
  return unit ? relativeTime.format(Math.round(distance / unit[1]), unit[0]) : "just now";
}

export function moment(time: number): string {
  return new Date(time).toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function compact(number: number): string {
  return compactNumber.format(number);
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** Spells out the characters that hide or reorder text, so that what is approved is what was read. */
export function revealed(text: string): string {
  return text.replace(
    /(?!\t|\r?\n)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060\ufeff]/gu,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
