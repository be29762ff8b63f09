/** What to know before reading the graph: the headline, why it may be stale, and the warnings. */
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { ViewSummary } from "../../generated/ViewSummary";
import type { Warning } from "../../generated/Warning";
import type { Action, Status } from "../../shared/messages";
import * as format from "../format";
import { canDo, post } from "../host";
import { Icon, Prose } from "./controls";
import { Scale } from "./Legend";

export function Banners(props: {
  status: Status;
  summary: ViewSummary;
  failure: string | null;
}): JSX.Element {
  const { status, summary, failure } = props;
  const moved = summary.warnings.find((warning) => warning.code === "moved-functions");
  return (
    <div class="banners">
      {summary.headline !== null && (
        <div class="verdict-line">
          <p class="headline">
            <Prose text={summary.headline} />
          </p>
          <Scale summary={summary} />
        </div>
      )}
      {(status.error ?? failure) !== null && (
        <div class="banner error" role="alert">
          <Icon name="warning" />
          <span>{status.error === null ? failure : `Showing the last good result. ${status.error}`}</span>
          <ActionButton action="reload">Try again</ActionButton>
        </div>
      )}
      {moved && (
        <div class="banner moved">
          <Icon name="warning" />
          <span>
            <Prose text={withoutFlag(moved.message)} />
          </span>
          <ActionButton action="follow">Follow moved functions</ActionButton>
        </div>
      )}
      <Warnings warnings={summary.warnings.filter((warning) => warning !== moved)} />
      {!status.active && (
        <div class="banner offer">
          <span>The hints in your source come from another profile.</span>
          <ActionButton action="useAsCurrent">Use as current</ActionButton>
          <ActionButton action="useAsBaseline">Use as baseline</ActionButton>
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

/** The warning ends by naming a flag of the command line, for which the banner has a button. */
function withoutFlag(message: string): string {
  return message.replace(/; `?--match .*/, "");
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
          <li key={message} title={`${code}: ${message}`}>
            <Prose text={message} />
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
