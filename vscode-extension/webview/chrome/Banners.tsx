/** What to know before reading the graph: the headline, why it may be stale, and the warnings. */
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Warning } from "../../generated/Warning";
import type { Action, Status } from "../../shared/messages";
import { plain, withoutFlags, withoutImportPath } from "../../shared/wording";
import * as format from "../format";
import { canDo, post } from "../host";
import { openSource, revealFunction } from "../state/selection";
import { results, type Summary } from "../state/stores";
import { CommandButton, Icon, Prose } from "./controls";

export function Banners(props: { status: Status; summary: Summary; failure: string | null }): JSX.Element {
  const { status, summary, failure } = props;
  const moved = summary.warnings.find((warning) => warning.code === "moved-functions");
  return (
    <div class="banners">
      {summary.headline !== null && <Headline text={summary.headline} summary={summary} />}
      {(status.error ?? failure) !== null && (
        <div class="banner error" role="alert">
          <Icon name="warning" />
          <span>
            <Message
              text={status.error === null ? (failure ?? "") : `Showing the last good result. ${status.error}`}
            />
          </span>
          <ActionButton action="reload">Try again</ActionButton>
        </div>
      )}
      {moved && (
        <div class="banner moved">
          <Icon name="warning" />
          <span>
            <Prose text={withoutFlags(moved.message, true).text} />
          </span>
          <ActionButton action="follow">Follow moved functions</ActionButton>
        </div>
      )}
      <Warnings warnings={[...summary.warnings.filter((it) => it !== moved), ...status.sourceWarnings]} />
      {!status.active && (
        <div class="banner offer">
          <span>The hints in your source come from another profile.</span>
          <ActionButton action="useAsCurrent">Use as current</ActionButton>
          {!status.holdsBothSides && <ActionButton action="useAsBaseline">Use as baseline</ActionButton>}
        </div>
      )}
    </div>
  );
}

export function ActionButton({
  action,
  children,
}: {
  action: Action;
  children: ComponentChildren;
}): JSX.Element | null {
  if (!canDo(action)) return null;
  return (
    <button class="filled" onClick={() => post({ type: "action", action })}>
      {children}
    </button>
  );
}

/** One of the daemon's messages, with a button in place of the flag that it advises. */
export function Message({ text }: { text: string }): JSX.Element {
  const worded = withoutFlags(text, results.value.summary !== null);
  return (
    <>
      <Prose text={worded.text} />{" "}
      {worded.remedy === "options" && <CommandButton id="options">Choose…</CommandButton>}
      {worded.remedy === "settings" && <ActionButton action="openSettings">Open flameline.toml</ActionButton>}
    </>
  );
}

/** A click on a function that it names selects that, and a double-click opens its source. */
function Headline({ text, summary }: { text: string; summary: Summary }): JSX.Element {
  const parts: ComponentChildren[] = [];
  let rest = text;
  for (const { text: name, key, row } of summary.named) {
    const at = rest.indexOf(name);
    if (at < 0) continue;
    parts.push(
      <Prose text={rest.slice(0, at)} />,
      <button
        title="Select it. A double-click opens its source."
        onClick={() => revealFunction(key)}
        onDblClick={() => openSource(row, summary.generation)}
      >
        {withoutImportPath(name.replaceAll("`", ""))}
      </button>,
    );
    rest = rest.slice(at + name.length);
  }
  return (
    <p class="headline">
      {parts}
      <Prose text={rest} />
    </p>
  );
}

/** One line until it is opened, so that warnings stay in sight without crowding out the graph. */
function Warnings({ warnings }: { warnings: Warning[] }): JSX.Element | null {
  const [isOpen, setOpen] = useState(false);
  if (warnings.length === 0) return null;
  return (
    <div class={isOpen ? "banner warnings open" : "banner warnings"}>
      <Icon name="warning" />
      <ul>
        {warnings.map(({ code, message }) => (
          <li key={message} title={`${code}: ${plain(message)}`}>
            <Message text={message} />
          </li>
        ))}
      </ul>
      <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {format.count(warnings.length, "warning")}
        <Icon name={isOpen ? "up" : "down"} />
      </button>
    </div>
  );
}
