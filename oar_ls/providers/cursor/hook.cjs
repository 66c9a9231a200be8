// Loaded into Cursor's bridge before its own code, to put the policy on its pre-tool hook.
//
// The bridge reads hooks from the home folder, so it is told of one that is ours. Its environment keeps the real
// one, which is what the agent's shell sees. The hook there is a command that only ever refuses. When the bridge
// starts it, the server is asked instead, over the bridge's own standard streams, which nothing else can reach.
"use strict";

const children = require("node:child_process");
const { EventEmitter } = require("node:events");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const os = require("node:os");
const readline = require("node:readline");
const { PassThrough } = require("node:stream");
const { text } = require("node:stream/consumers");
const { pathToFileURL } = require("node:url");

const { home, mark } = JSON.parse(process.env.OAR_CURSOR_HOOK);
delete process.env.OAR_CURSOR_HOOK;

const waiting = new Map();
let count = 0;

function send(message) {
  process.stdout.write(`\n${mark}${JSON.stringify(message)}\n`);
}

function askServer(signal) {
  const id = ++count;
  const child = Object.assign(new EventEmitter(), {
    stdin: new PassThrough(),
    stdout: new PassThrough(),
    stderr: new PassThrough(),
  });
  const end = (output, code) => {
    if (!waiting.delete(id)) return;
    child.stdout.once("end", () => child.emit("close", code));
    child.stdout.end(output);
  };
  waiting.set(id, end);
  signal?.addEventListener("abort", () => {
    send({ id });
    end("", 2);
  });
  text(child.stdin).then((request) => send({ id, request }), () => end("", 2));
  setImmediate(() => child.emit("spawn"));
  return child;
}

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, response } = JSON.parse(line);
    waiting.get(id)?.(JSON.stringify(response), 0);
  })
  .on("close", () => process.exit(1));

const spawn = children.spawn;
children.spawn = function (command, args, options) {
  const isHook = Array.isArray(args) && String(args.at(-1)).includes(mark) && options?.env?.CURSOR_PROJECT_DIR;
  return isHook ? askServer(options.signal) : spawn.apply(this, arguments);
};
os.homedir = () => home;

// The bridge would hand over its token in a file, where an agent's shell could read it and give the bridge orders.
const { mkdtempSync, writeFileSync } = fs;
fs.mkdtempSync = (prefix, ...rest) =>
  String(prefix).endsWith("cursor-sdk-bridge-") ? mark : mkdtempSync(prefix, ...rest);
fs.writeFileSync = (path, data, ...rest) =>
  String(path).startsWith(mark)
    ? void process.stderr.write(`\ncursor-sdk-bridge token ${data}\n`)
    : writeFileSync(path, data, ...rest);
syncBuiltinESMExports();

// Node sends HTTP/1.1 through a proxy, but not HTTP/2, which the agent would use.
if (process.execArgv.includes("--use-env-proxy")) {
  const sdk = new URL("../../node_modules/@cursor/sdk/dist/esm/index.js", pathToFileURL(process.argv[1]));
  import(sdk.href).then(({ configureCursorSdk }) => configureCursorSdk({ local: { useHttp1ForAgent: true } }));
}
