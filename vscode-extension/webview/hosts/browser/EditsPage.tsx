/** The priced diff: the edits that changed the cost, each with its lines. */
import type { JSX } from "preact";
import type { PricedDiff } from "../../../generated/PricedDiff";
import type { PricedEdit } from "../../../generated/PricedEdit";
import { Prose } from "../../chrome/controls";
import type { Page } from "../../host";
import { Store, useStore } from "../../state/store";
import { settings } from "../../state/stores";
import { EditorChoice, EditorLink } from "./EditorLink";
import { call } from "./site";

const SIGNS = { same: " ", added: "+", removed: "−" };

const page = new Store<{ generation: number | null; diff: PricedDiff | null }>({
  generation: null,
  diff: null,
});

export const EDITS: Page = { id: "edits", name: "Edits", isOffered: () => page.value.diff !== null, Content };

/** A comparison whose source is not known has no such page. */
export async function loadEdits(generation: number): Promise<void> {
  if (generation === page.value.generation) return;
  page.set({ generation });
  const diff = await call<PricedDiff>("blame", null).catch(() => null);
  if (generation !== page.value.generation) return;
  page.set({ diff });
  // The toolbar asks again which pages are offered.
  settings.set({ page: settings.value.page });
}

function Content(): JSX.Element | null {
  const { diff } = useStore(page);
  if (!diff) return null;
  return (
    <main class="edits" aria-label="Edits">
      {diff.edits.map((edit) => (
        <Hunk key={`${edit.path}:${edit.line}`} edit={edit} />
      ))}
      {diff.rest !== null && (
        <p>
          <Prose text={diff.rest} />
        </p>
      )}
      <footer>
        <span class="faint">Links open in</span>
        <EditorChoice />
      </footer>
    </main>
  );
}

function Hunk({ edit }: { edit: PricedEdit }): JSX.Element {
  const { file, line, tone } = edit;
  const place = `${edit.path}:${line}`;
  return (
    <section class="hunk">
      <header title={edit.sentence}>
        {file === null ? (
          place
        ) : (
          <EditorLink file={file} line={line}>
            {place}
          </EditorLink>
        )}
        {edit.function !== null && <span class="faint">in {edit.function}</span>}
        <strong class={`hint ${tone}`}>{edit.label}</strong>
      </header>
      <div class="lines">
        <table>
          <tbody>
            {edit.lines.map(({ mark, line, text, figures, marked }) => (
              <tr key={`${mark} ${line}`} class={mark}>
                <td class="faint">{line}</td>
                <td>{SIGNS[mark]}</td>
                <td class="code">{text}</td>
                <td class={marked ? `hint ${tone}` : "hint"}>{figures}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
