/** What stands in for the whole viewer until there is a result. */
import type { JSX } from "preact";
import type { Loading, Status } from "../../shared/messages";
import { ActionButton, Message } from "./Banners";

export function Splash({ status, failure }: { status: Status | null; failure: string | null }): JSX.Element {
  const error = status?.loading ? null : (status?.error ?? failure);
  if (error !== null) {
    return (
      <div class="splash" role="alert">
        <Silhouette />
        <h1>Flameline could not open {status?.title}</h1>
        <p class="cause">
          <Message text={error} />
        </p>
        <div class="actions">
          <ActionButton action="reload">Try again</ActionButton>
          <ActionButton action="openAsText">Open as text</ActionButton>
        </div>
      </div>
    );
  }
  return (
    <div class="splash loading" role="status">
      <Silhouette />
      <h1>{status?.loading?.message ?? `Opening ${status?.title ?? "the profile"}`}</h1>
      <Progress loading={status?.loading ?? null} />
      <div class="actions">{status?.loading && <ActionButton action="cancel">Cancel</ActionButton>}</div>
    </div>
  );
}

export function Progress({ loading }: { loading: Loading | null }): JSX.Element {
  const percent = loading?.fraction == null ? undefined : Math.round(100 * loading.fraction);
  return (
    <div class="progress" role="progressbar" aria-label="Loading" aria-valuenow={percent}>
      <div style={{ width: percent === undefined ? "" : `${percent}%` }} />
    </div>
  );
}

function Silhouette(): JSX.Element {
  return (
    <svg class="silhouette" viewBox="0 0 120 46" aria-hidden="true">
      <path d="M0 0h120v10H0zM0 12h70v10H0zM72 12h38v10H72zM0 24h42v10H0zM44 24h20v10H44zM72 24h22v10H72zM0 36h26v10H0z" />
    </svg>
  );
}
