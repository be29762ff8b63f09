import type { JSX } from "preact";
import { theme } from "../graph/theme";
import { isTableOpen } from "../state/scene";
import { useStore } from "../state/store";
import { results, settings } from "../state/stores";
import { FunctionTable } from "../table/FunctionTable";
import { Banners } from "./Banners";
import { Announcer, DetailsPanel } from "./DetailsPanel";
import { GraphPane } from "./GraphPane";
import { Popups } from "./Popups";
import { Splash } from "./Splash";
import { StatusStrip } from "./StatusStrip";
import { Toolbar } from "./Toolbar";

export function App(): JSX.Element {
  const { status, summary, details, failure } = useStore(results);
  const { detailsOpen } = useStore(settings);
  useStore(theme);
  if (!status || status.generation === null || !summary) return <Splash status={status} failure={failure} />;
  return (
    <>
      <Toolbar summary={summary} />
      <Banners status={status} summary={summary} failure={failure} />
      <GraphPane summary={summary} />
      <div class="dock">
        {isTableOpen() && <FunctionTable summary={summary} />}
        {details && detailsOpen && <DetailsPanel frame={details} summary={summary} />}
      </div>
      <StatusStrip summary={summary} />
      <Announcer frame={details} summary={summary} />
      <Popups />
    </>
  );
}
