/** A VS Code window, driven as a user would. */
import { existsSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { Graph } from "../../support/graph";

export interface Hint {
  /** The source line that it stands after. */
  code: string;
  label: string;
  color: [red: number, green: number, blue: number];
}

export class Workbench {
  readonly status: Locator;
  readonly cursor: Locator;
  readonly sideBar: Locator;
  /** The root of the visible graph's page. */
  readonly webview: Locator;
  readonly graph: Graph;

  constructor(readonly page: Page) {
    page.setDefaultTimeout(180_000);
    this.status = page.locator('[id="flameline.flameline.status"]');
    this.cursor = page.locator('[id="status.editor.selection"]');
    this.sideBar = page.locator(".part.sidebar .content");
    this.webview = page
      .frameLocator("iframe.webview.ready:visible")
      .frameLocator("#active-frame")
      .locator("body");
    this.graph = new Graph(this.webview);
  }

  /** Runs a command from the palette, by its whole title. */
  async command(title: string): Promise<void> {
    const row = this.page
      .locator(".quick-input-list .monaco-list-row")
      .filter({ has: this.page.getByText(title, { exact: true }) });
    await this.extensionsLoaded();
    await this.openQuickInput(`>${title}`);
    await row.first().click();
  }

  /** Opens a file of the workspace by its path, as a click in the Explorer would. */
  async open(file: string): Promise<void> {
    await (await this.explorerRow(file)).dblclick();
    await this.activeTab(file.split("/").at(-1) ?? file).waitFor();
  }

  activeTab(name: string): Locator {
    return this.page.locator(".editor-group-container.active .tab.active", { hasText: name });
  }

  /** Selects files in the Explorer, and chooses from their context menu. */
  async explorerMenu(files: string[], item: string): Promise<void> {
    await this.extensionsLoaded();
    const rows: Locator[] = [];
    for (const file of files) rows.push(await this.explorerRow(file));
    if (rows.length > 1) {
      await this.page.locator(".explorer-folders-view .monaco-list").press("Escape");
      for (const row of rows) await row.click({ modifiers: ["ControlOrMeta"] });
    }
    await rows.at(-1)?.click({ button: "right" });
    await this.page.getByRole("menuitem", { name: item }).hover();
    // A menu ignores clicks for a moment after it opens, but not the keyboard.
    await this.page.keyboard.press("Enter");
  }

  /** Chooses from the list that a command has opened. */
  async pick(label: string): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  }

  /** Answers the prompt or file dialog with this title. */
  async answer(title: string, text: string): Promise<void> {
    const widget = this.page.locator(".quick-input-widget:visible", { hasText: title });
    const input = widget.locator(".quick-input-box input");
    await input.waitFor();
    const rows = widget.locator(".quick-input-list .monaco-list-row");
    // A file dialog overwrites its input until it has listed its first folder.
    if (path.isAbsolute(text)) await rows.first().waitFor();
    await input.fill(text);
    // It ignores Enter while it lists another folder, and the file's row shows that it has.
    if (path.isAbsolute(text) && existsSync(text))
      await rows.getByText(path.basename(text), { exact: true }).click();
    else await input.press("Enter");
    await widget.waitFor({ state: "hidden" });
  }

  /** A notification, looked for in the notification centre, where it stays after its toast has gone. */
  async notification(text: string | RegExp): Promise<Locator> {
    const item = this.page
      .locator(".notifications-center .notification-list-item", { hasText: text })
      .first();
    await this.extensionsLoaded();
    // A click on the bell is lost if the status bar is redrawn under it.
    const look = async () => {
      if (!(await this.page.locator(".notifications-center.visible").isVisible()))
        await this.page.locator('[id="status.notifications"]').click();
      return item.isVisible();
    };
    await expect.poll(look).toBe(true);
    return item;
  }

  async pressInNotification(text: string | RegExp, button: string): Promise<void> {
    await (await this.notification(text)).getByRole("button", { name: button }).click();
  }

  async dismissNotifications(): Promise<void> {
    await this.command("Notifications: Clear All Notifications");
  }

  /** The hints in sight, in any editor. */
  hints(): Promise<Hint[]> {
    return this.page.locator('.view-line span[class*="ced-"]').evaluateAll((spans) =>
      spans.flatMap((span) => {
        const { content, color } = getComputedStyle(span, "::after");
        if (!content.startsWith('"') || content === '""') return [];
        const [red = 0, green = 0, blue = 0] = (color.match(/[\d.]+/g) ?? []).map(Number);
        const code = span.closest(".view-line")?.textContent.replaceAll("\u00a0", " ") ?? "";
        return [{ code, label: content.slice(1, -1), color: [red, green, blue] satisfies Hint["color"] }];
      }),
    );
  }

  /** A hint that its line has no room for is whole only in one of these. */
  async lenses(): Promise<string[]> {
    const texts = await this.page.locator(".codelens-decoration").allTextContents();
    return texts.map((text) => text.replaceAll("\u00a0", " "));
  }

  async hintOn(code: string): Promise<Hint | undefined> {
    return (await this.hints()).find((hint) => hint.code.includes(code));
  }

  async expectHint(code: string, label: RegExp): Promise<void> {
    await expect.poll(async () => (await this.hintOn(code))?.label).toMatch(label);
  }

  async expectStatus(text: string): Promise<void> {
    await expect.poll(() => this.status.textContent()).toContain(text);
  }

  async expectCursor(file: string, line: number): Promise<void> {
    await this.activeTab(file).waitFor();
    await expect.poll(() => this.cursor.textContent()).toContain(`Ln ${line},`);
  }

  async reload(): Promise<void> {
    const loaded = this.page.waitForEvent("load");
    await this.command("Developer: Reload Window");
    await loaded;
  }

  /**
   * A browser that has not seen a .code-workspace file starts with no folders, and reads them afterwards. VS Code can
   * miss them if they come while it starts up. It remembers them though, and has them from the start of the next load.
   */
  async openWorkspace(address: string): Promise<void> {
    const folders = this.page.locator(".explorer-folders-view .monaco-list-row").first();
    const none = this.page.getByText("You have not yet added a folder");
    do {
      await this.page.goto(address);
      await this.extensionsLoaded();
      await folders.or(none).first().waitFor();
    } while (!(await folders.isVisible()));
  }

  /** Until then the palette and menus lack their commands, and a click on the status bar is lost. */
  private async extensionsLoaded(): Promise<void> {
    await this.page.waitForFunction(() => performance.getEntriesByName("code/didLoadExtensions").length > 0);
  }

  private async openQuickInput(text: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    if (await input.isVisible()) await this.page.keyboard.press("Escape");
    await this.page.locator(".command-center-center").click();
    await input.fill(text);
  }

  /** Unfolds the folders on the way to a file. */
  private async explorerRow(file: string): Promise<Locator> {
    const rows = this.page.locator(".explorer-folders-view .monaco-list-row");
    const parts = file.split("/");
    const rowOf = (depth: number) =>
      rows
        .and(this.page.locator(`[aria-level="${depth}"]`))
        .filter({ has: this.page.getByText(parts[depth - 1] ?? "", { exact: true }) });
    for (let depth = 1; depth < parts.length; depth++) {
      if ((await rowOf(depth).getAttribute("aria-expanded")) === "false") await rowOf(depth).click();
    }
    await rowOf(parts.length).waitFor();
    return rowOf(parts.length);
  }
}
