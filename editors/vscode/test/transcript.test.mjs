import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { Transcript } from "../src/webview/chat/transcript.ts";

const folder = new URL("../../../tests/transcripts/", import.meta.url);
const names = readdirSync(folder).filter((name) => name.endsWith(".json"));

test("there are recorded transcripts", () => assert.ok(names.length));

for (const name of names) {
  test(`replays ${name}`, () => {
    const { events, expected } = JSON.parse(readFileSync(new URL(name, folder), "utf8"));
    const transcript = new Transcript();
    for (const event of events) transcript.apply(event);
    const { conversation, turns, items, tasks } = transcript;
    assert.deepEqual(
      {
        conversation: conversation.value,
        turns: turns.value,
        items: items.value.map((item) => item.value),
        tasks: tasks.value,
      },
      expected,
    );
  });
}
