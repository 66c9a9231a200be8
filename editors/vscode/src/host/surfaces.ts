/** Which webview shows what: the side bar's chat, chats in tabs, and the settings and usage pages. */

import * as vscode from "vscode";
import type { ToWebview, View, WebviewState } from "../bridge";
import type { ChatIntent, Conversation, EventParams } from "../protocol.gen";
import { report } from "./actions";
import type { App } from "./app";
import { folders } from "./paths";
import { Surface } from "./surface";

const LAST_CHAT = "lastChat";
const PAGE_TITLES = { settings: "Oar Providers", usage: "Oar Usage" };

export class Surfaces
  implements vscode.WebviewViewProvider, vscode.WebviewPanelSerializer<WebviewState | undefined>
{
  private readonly all = new Set<Surface>();
  private sideBar = Promise.withResolvers<Surface>();
  private side?: Surface;
  private lastFocused?: Surface;

  constructor(private readonly app: App) {
    const { server } = app;
    server.event.event((params) => this.route(params));
    server.changed.event((topic) => this.broadcast({ type: "changed", topic }));
    app.plans.edited.event((plan) => this.broadcast({ type: "plan", ...plan }));
    server.statusChanged.event((status) => {
      this.broadcast({ type: "status", status });
      if (!status.problem && status.starts > 1) this.fillEmpty();
    });
    server.listChanged.event(({ conversationId, conversation }) => {
      if (!conversation) for (const surface of this.showing(conversationId)) this.vacate(surface);
    });
    app.context.subscriptions.push(
      vscode.window.onDidChangeWindowState(() => this.refresh()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.fillEmpty()),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const surface = (this.side = this.add(view));
    view.onDidChangeVisibility(() => this.refresh());
    view.onDidDispose(() => {
      this.side = undefined;
      this.sideBar = Promise.withResolvers();
    });
    void this.restore(surface).finally(() => this.sideBar.resolve(surface));
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel, state: WebviewState | undefined): Promise<void> {
    if (state?.view) this.addTab(panel).show(state.view);
    else panel.dispose();
    this.app.server.connect().catch(() => undefined);
    return Promise.resolve();
  }

  /** The chat that a command is about. */
  get current(): Conversation | undefined {
    return (this.activeTab ?? this.side)?.conversation;
  }

  /** Whether the conversation is in sight; without one, whether any of our webviews is. */
  isVisible(conversationId?: string): boolean {
    return (conversationId ? this.showing(conversationId) : [...this.all]).some(
      (surface) => surface.frame.visible,
    );
  }

  /** Brings the current chat into view. */
  async focus(target: "composer" | "card" = "composer"): Promise<Surface> {
    const surface = await this.reveal(this.activeTab);
    surface.post({ type: "focus", target });
    return surface;
  }

  async send(intent: ChatIntent): Promise<void> {
    const surface = await this.focus();
    if (!surface.conversationId) throw new Error("There is no chat to add this to. The Chat view says why.");
    surface.post({ type: "intent", intent });
  }

  async open(conversationId: string, itemId?: string): Promise<void> {
    const surface = await this.reveal(this.showing(conversationId)[0] ?? this.targetTab);
    this.showChat(surface, conversationId, itemId);
    surface.post({ type: "focus", target: "composer" });
  }

  openTab({ id, title }: Conversation): void {
    const surface = this.addTab(this.createPanel(title));
    this.showChat(surface, id);
    surface.post({ type: "focus", target: "composer" });
  }

  openPage(view: Extract<View, { page: keyof typeof PAGE_TITLES }>): void {
    const existing = [...this.all].find((surface) => surface.view?.page === view.page);
    existing?.reveal();
    (existing ?? this.addTab(this.createPanel(PAGE_TITLES[view.page]))).show(view);
    this.app.server.connect().catch(() => undefined);
  }

  async newChat(folder: string): Promise<void> {
    const surface = await this.reveal(this.targetTab);
    const conversation = await this.emptyChat(surface, folder);
    this.showChat(surface, conversation.id);
    surface.conversation = conversation;
    surface.post({ type: "focus", target: "composer" });
  }

  focusMoved(surface: Surface): void {
    if (surface.focused && surface.conversationId) this.lastFocused = surface;
    this.refresh();
  }

  showing(conversationId: string): Surface[] {
    return [...this.all].filter((surface) => surface.conversationId === conversationId);
  }

  private broadcast(message: ToWebview): void {
    for (const surface of this.all) surface.post(message);
  }

  /** The side bar's by default. The keyboard moves at once, never after a wait in which the user may have gone on. */
  private async reveal(surface?: Surface): Promise<Surface> {
    surface?.reveal();
    if (surface) return surface;
    await vscode.commands.executeCommand("oar.chat.focus");
    this.side?.revealed();
    return this.sideBar.promise;
  }

  private createPanel(title: string): vscode.WebviewPanel {
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    return vscode.window.createWebviewPanel("oar.tab", title, vscode.ViewColumn.Active, options);
  }

  private add(frame: vscode.WebviewView | vscode.WebviewPanel): Surface {
    const surface = new Surface(this.app, frame);
    this.all.add(surface);
    frame.onDidDispose(() => {
      this.all.delete(surface);
      this.release(surface.conversationId);
      this.refresh();
    });
    return surface;
  }

  private addTab(panel: vscode.WebviewPanel): Surface {
    const surface = this.add(panel);
    panel.iconPath = vscode.Uri.joinPath(this.app.context.extensionUri, "media", "oar.svg");
    panel.onDidChangeViewState(() => this.refresh());
    return surface;
  }

  /** The chat tab in sight that had the keyboard last, or any in sight while the side bar's chat is not. */
  private get activeTab(): Surface | undefined {
    const tabs = this.chatsInSight().filter((surface) => surface !== this.side);
    return tabs.find((tab) => tab === this.lastFocused) ?? (this.side?.frame.visible ? undefined : tabs[0]);
  }

  private chatsInSight(): Surface[] {
    return [...this.all].filter(({ conversationId, frame }) => conversationId && frame.visible);
  }

  /** Where another conversation opens, if not in the side bar. */
  private get targetTab(): Surface | undefined {
    const tab = this.activeTab;
    return tab?.focused || !this.side?.frame.visible ? tab : undefined;
  }

  /** Picks up the chat that this window last showed, else one that is at work in its folders, else a new one. */
  private async restore(surface: Surface): Promise<void> {
    const [folder] = folders();
    if (!folder) return surface.show({ page: "noFolder" });
    const before = surface.view;
    try {
      const recent = await this.app.conversations.load();
      const last = this.app.context.workspaceState.get<string>(LAST_CHAT);
      const found =
        recent.find(({ id }) => id === last) ??
        recent.find(({ state }) => state === "needsYou" || state === "running") ??
        (await this.emptyChat(surface, folder));
      if (surface.view === before) this.showChat(surface, found.id); // Else the user has opened one meanwhile.
    } catch (error) {
      void report(this.app, error);
    }
  }

  private fillEmpty(): void {
    if (this.side && !this.side.conversationId) void this.restore(this.side);
  }

  /** The folder's newest chat that has no message, so that empty ones do not pile up, or else a new one. */
  private async emptyChat(surface: Surface, folder: string): Promise<Conversation> {
    const { server } = this.app;
    // Our own list hears of a chat's first message a moment after it is sent.
    const { conversations } = await server.request("oar/conversation/list", { folder });
    const isFree = ({ id }: Conversation) => this.showing(id).every((other) => other === surface);
    return (
      conversations.find((each) => !each.started && !each.folderMissing && isFree(each)) ??
      (await server.request("oar/conversation/create", { folder })).conversation
    );
  }

  private vacate({ frame }: Surface): void {
    if ("reveal" in frame) frame.dispose();
    else if (this.side) void this.restore(this.side);
  }

  /** The webview opens the conversation itself, so that its snapshot never comes too early. */
  private showChat(surface: Surface, conversationId: string, itemId?: string): void {
    const previous = surface.conversationId;
    if (previous !== conversationId) surface.conversation = undefined;
    surface.show({ page: "chat", conversationId, itemId });
    if (surface === this.side) void this.app.context.workspaceState.update(LAST_CHAT, conversationId);
    this.release(previous);
    this.refresh();
  }

  private release(conversationId: string | undefined): void {
    if (!conversationId || this.showing(conversationId).length) return;
    this.app.server.request("oar/conversation/close", { conversationId }).catch(() => undefined);
  }

  private route(params: EventParams): void {
    for (const surface of this.showing(params.conversationId)) {
      surface.post({ type: "event", params });
      if (!("conversation" in params.event)) continue;
      const { title, started } = (surface.conversation = params.event.conversation);
      if ("reveal" in surface.frame) surface.frame.title = title;
      else surface.frame.description = started ? title : undefined;
      this.refresh();
    }
  }

  /** Sets the conditions of the menus and key bindings, and marks what is in sight as read. */
  private refresh(): void {
    const chats = this.chatsInSight();
    void vscode.commands.executeCommand(
      "setContext",
      "oar.chatFocused",
      chats.some(({ focused }) => focused),
    );
    void vscode.commands.executeCommand("setContext", "oar.tabIsCurrent", Boolean(this.activeTab));
    for (const { conversation } of chats) {
      if (conversation?.state !== "unread" || !vscode.window.state.focused) continue;
      const params = { conversationId: conversation.id, read: true };
      this.app.server.request("oar/conversation/update", params).catch(() => undefined);
    }
  }
}
