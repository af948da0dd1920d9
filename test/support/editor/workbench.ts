import type { FrameLocator, Locator, Page } from '@playwright/test';

type Text = string | RegExp;

/** What a user sees and does in the editor's window. Every step waits for what it needs. */
export class Workbench {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  get quickInput(): Locator {
    return this.page.locator('.quick-input-widget');
  }

  get statusBar(): Locator {
    return this.page.locator('.part.statusbar');
  }

  /** Runs a command by its title in the palette, such as "Precis: Research topic". */
  async runCommand(title: string): Promise<void> {
    const box = this.quickInput.locator('input.input');
    // Keys pressed inside a webview reach the workbench late, or not at all. And a palette that has nowhere else to
    // return the focus hands it to the webview, late enough to close a picker that the command has opened.
    await this.statusBar.focus();
    await this.page.keyboard.press('F1');
    await box.fill(`>${title}`);
    const row = this.quickRow(title).filter({ has: this.page.locator('.highlight') });
    await row.first().click();
    await this.page.waitForFunction((typed) => {
      const input = document.querySelector<HTMLInputElement>('.quick-input-widget input.input');
      return !input?.checkVisibility() || input.value !== typed;
    }, `>${title}`);
  }

  /** Types in the quick input and presses Enter. With `shown`, first waits for a box that has this title or prompt. */
  async type(text: string, shown?: Text): Promise<void> {
    await this.quickInput.filter({ hasText: shown }).locator('input.input').fill(text);
    await this.quickInput.locator('input.input').press('Enter');
  }

  /** Waits for a password box, types in it and presses Enter. */
  async typePassword(text: string): Promise<void> {
    const box = this.quickInput.locator('input[type=password]');
    await box.fill(text);
    await box.press('Enter');
  }

  quickRow(text: Text): Locator {
    return this.quickInput.locator('.quick-input-list .monaco-list-row', { hasText: text });
  }

  async pick(text: Text): Promise<void> {
    await this.quickRow(text).first().click();
  }

  /** A toast, or a row of the notification centre when that is open. */
  notification(text?: Text): Locator {
    return this.page.locator('.notification-list-item:visible', { hasText: text });
  }

  /** Presses a button, by its exact label, in a notification or a modal dialog. */
  async pressButton(label: string, text?: Text): Promise<void> {
    const holder = this.notification(text).or(this.dialog(text));
    await holder.getByRole('button', { name: label, exact: true }).first().click();
  }

  dialog(text?: Text): Locator {
    return this.page.locator('.monaco-dialog-box', { hasText: text });
  }

  tab(text: Text): Locator {
    return this.page.locator('.editor-group-container .tab', { hasText: text });
  }

  /** A view of the sidebar, by its name. */
  view(name: Text): Locator {
    return this.page.locator('.part.sidebar .pane', {
      has: this.page.locator('.pane-header .title', { hasText: name }),
    });
  }

  /** A row of a tree in the sidebar. */
  treeItem(viewName: Text, text: Text): Locator {
    return this.view(viewName).locator('.monaco-list-row:not(.monaco-tree-sticky-row)', { hasText: text });
  }

  /** The page of the webview panel in sight; of the newest, if there are several. */
  panel(): FrameLocator {
    return this.#webview(':not([src*="purpose=webviewView"])');
  }

  /** The page of the sidebar's webview view. */
  sidebarPage(): FrameLocator {
    return this.#webview('[src*="purpose=webviewView"]');
  }

  async screenshot(file: string): Promise<void> {
    await this.page.screenshot({ path: file });
  }

  #webview(kind: string): FrameLocator {
    return this.page.locator(`iframe.webview${kind}:visible`).last().contentFrame().frameLocator('#active-frame');
  }
}
