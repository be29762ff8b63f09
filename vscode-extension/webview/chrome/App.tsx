import type { JSX } from "preact";
import { theme } from "../graph/theme";
import { currentPage } from "../state/scene";
import { useStore } from "../state/store";
import { results, settings } from "../state/stores";
import { Banners } from "./Banners";
import { Announcer } from "./DetailsPanel";
import { Dock } from "./Dock";
import { FilterBar } from "./FilterBar";
import { GraphPane } from "./GraphPane";
import { Popups } from "./Popups";
import { Splash } from "./Splash";
import { StatusStrip } from "./StatusStrip";
import { Toolbar } from "./Toolbar";

export function App(): JSX.Element {
  const { status, summary, details, failure } = useStore(results);
  useStore(settings);
  useStore(theme);
  if (!status || status.generation === null || !summary) return <Splash status={status} failure={failure} />;
  const page = currentPage();
  return (
    <>
      <Toolbar summary={summary} />
      <FilterBar filter={status.filter} />
      <Banners status={status} summary={summary} failure={failure} />
      {page ? <page.Content /> : <GraphPane summary={summary} />}
      {!page && <Dock summary={summary} />}
      <StatusStrip summary={summary} />
      <Announcer frame={details} summary={summary} />
      <Popups summary={summary} />
    </>
  );
}
