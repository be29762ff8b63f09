/** Opens a place in the user's editor: the one that started the site, or else one that takes a URL. */
import type { ComponentChildren, JSX } from "preact";
import { Choice } from "../../chrome/controls";
import { toast } from "../../state/selection";
import { Store, useStore } from "../../state/store";
import { call, messageOf } from "./site";

const byPath = (scheme: string) => (file: string, line: number) =>
  `${scheme}://file/${file.split(/[\\/]/).filter(Boolean).map(encodeURIComponent).join("/")}:${line}`;

const EDITORS: Record<string, (file: string, line: number) => string> = {
  "VS Code": byPath("vscode"),
  Cursor: byPath("cursor"),
  Zed: byPath("zed"),
  JetBrains: (file, line) => `idea://open?file=${encodeURIComponent(file)}&line=${line}`,
};

/** A cookie, unlike other storage, outlives a change of port. */
const COOKIE = "flameline-editor";
const YEAR_SECONDS = 365 * 24 * 60 * 60;

export const editor = new Store({
  isAttached: false,
  name:
    Object.keys(EDITORS).find((name) => document.cookie.includes(`${COOKIE}=${encodeURIComponent(name)}`)) ??
    "VS Code",
});

export function EditorLink(props: { file: string; line: number; children: ComponentChildren }): JSX.Element {
  const { file, line, children } = props;
  const { isAttached, name } = useStore(editor);
  const show = (event: MouseEvent): void => {
    if (!isAttached) return;
    event.preventDefault();
    call("edit", { file, line }).catch((error: unknown) => toast(messageOf(error)));
  };
  return (
    <a
      href={EDITORS[name]?.(file, line)}
      title={`Open in ${isAttached ? "the editor" : name}`}
      onClick={show}
    >
      {children}
    </a>
  );
}

export function EditorChoice(): JSX.Element | null {
  const { isAttached, name } = useStore(editor);
  if (isAttached) return null;
  const pick = (chosen: string): void => {
    document.cookie = `${COOKIE}=${encodeURIComponent(chosen)}; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
    editor.set({ name: chosen });
  };
  return (
    <Choice
      label="Editor for links"
      value={name}
      options={Object.keys(EDITORS).map((it) => [it, it])}
      onChoose={pick}
    />
  );
}
