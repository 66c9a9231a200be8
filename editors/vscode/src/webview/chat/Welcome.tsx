import type { JSX } from "preact";
import { fileName } from "../../format";
import type { ProviderInfo } from "../../protocol.gen";
import { call, request } from "../host";
import { Actions, Button, Icon } from "../ui/controls";
import { useFetched } from "../ui/hooks";
import { useChat } from "./chat";

/** An empty chat: which providers are ready, and the one step that each of the others needs. */
export function Welcome(): JSX.Element {
  const conversation = useChat().conversation.value;
  const providers = useFetched(() => request("oar/provider/list", {}), [], "providers")?.providers;
  const ready = providers?.filter((provider) => provider.ready) ?? [];
  const others = providers?.filter((provider) => !provider.ready) ?? [];
  return (
    <div class="welcome">
      <Icon name="comment-discussion" />
      <h2>
        {providers && !ready.length
          ? "Set up a provider to begin"
          : `New chat in ${fileName(conversation?.folder ?? "")}`}
      </h2>
      <p class="muted">
        <code>@</code> for context, <code>/</code> for commands
      </p>
      {ready.length > 0 && (
        <ul aria-label="Ready">
          {ready.map((provider) => (
            <Provider key={provider.id} provider={provider} />
          ))}
        </ul>
      )}
      {others.length > 0 && (
        <details open={!ready.length}>
          <summary class="muted">{ready.length ? "Set up another provider" : "Providers"}</summary>
          <ul aria-label="Not set up">
            {others.map((provider) => (
              <Provider key={provider.id} provider={provider} />
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}

function Provider({
  provider: { id, name, ready, status, actions, page },
}: {
  provider: ProviderInfo;
}): JSX.Element {
  const chat = useChat();
  const use = async () => {
    await chat.request("oar/conversation/update", { picks: { provider: id } });
    chat.focus.value = "composer";
  };
  const setUp = () => call("act", { id, label: name, settings: page });
  const step = actions[0]?.settings === undefined ? actions.slice(0, 1) : [];
  return (
    <li aria-label={name}>
      <Icon name={ready ? "pass-filled" : "circle-large"} />
      <div class="grow">
        {name}
        <div class="muted small">{status}</div>
      </div>
      {ready &&
        (chat.conversation.value?.provider === id ? (
          <span class="tag">In use</span>
        ) : (
          <Button onClick={use}>Use</Button>
        ))}
      {!ready &&
        (step.length ? <Actions actions={step} lead={false} /> : <Button onClick={setUp}>Set up</Button>)}
    </li>
  );
}
