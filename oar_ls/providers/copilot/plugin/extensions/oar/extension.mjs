// Runs inside the Copilot CLI and relays its session to oar-ls, one JSON object a line. It decides nothing.
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { joinSession } from "@github/copilot-sdk/extension";

const socket = connect(process.env.OAR_COPILOT_SOCKET);
const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
const never = () => new Promise(() => {});
const verdicts = new Map();
let asked = 0;
let session;

async function join(config) {
  session = await joinSession({
    ...config,
    hooks: {
      onPreToolUse: (input) =>
        new Promise((resolve) => {
          verdicts.set(++asked, resolve);
          send({ id: asked, hook: input });
        }),
    },
    // oar-ls answers these from their events.
    onPermissionRequest: never,
    onElicitationRequest: never,
  });
  session.on((event) => {
    if (!config.ignoredEvents.includes(event.type)) send({ event });
  });
  return { workspacePath: session.workspacePath };
}

createInterface({ input: socket }).on("line", async (line) => {
  const { id, method, params, verdict } = JSON.parse(line);
  if (verdict) {
    verdicts.get(id)(verdict);
    verdicts.delete(id);
    return;
  }
  try {
    send({ id, result: await (method === "join" ? join(params) : session.connection.sendRequest(method, params)) });
  } catch (error) {
    send({ id, error: String(error.message) });
  }
});
socket.on("close", () => process.exit());
