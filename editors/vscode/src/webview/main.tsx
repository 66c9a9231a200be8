import { render, type JSX } from "preact";
import { activeChat, followView } from "./chat/chat";
import { ChatPage } from "./chat/ChatPage";
import { call, connect, status, view } from "./host";
import { SettingsPages } from "./pages/Settings";
import { UsagePage } from "./pages/Usage";
import "./styles/index.css";
import { Button, Icon, Note } from "./ui/controls";

function Page(): JSX.Element | null {
  const shown = view.value;
  if (activeChat.value) return <ChatPage key={activeChat.value.id} chat={activeChat.value} />;
  if (shown?.page === "settings") return <SettingsPages wanted={shown} />;
  if (shown?.page === "usage") return <UsagePage wanted={shown} />;
  if (shown?.page === "noFolder") {
    return (
      <div class="blank">
        <p>Open a folder to start a chat. It is where the agent works.</p>
        <Button primary onClick={() => call("run", "openFolder")}>
          Open Folder
        </Button>
      </div>
    );
  }
  return status.value.problem ? null : (
    <div class="blank muted">
      <Icon name="loading" label="Starting" />
    </div>
  );
}

function ServerProblem(): JSX.Element | null {
  const { problem } = status.value;
  if (!problem) return null;
  return (
    <Note tone="error" text={problem}>
      <Button primary onClick={() => call("run", "restart")}>
        Restart
      </Button>
      <Button onClick={() => call("run", "showLog")}>Show Log</Button>
      <Button onClick={() => call("run", "serverSetting")}>Set Path</Button>
    </Note>
  );
}

render(
  <>
    <ServerProblem />
    <Page />
  </>,
  document.getElementById("root")!,
);
followView();
connect();
