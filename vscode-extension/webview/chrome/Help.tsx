import type { JSX } from "preact";
import { commandGroups } from "./commands";

const GESTURES = [
  ["Zoom to a frame, or re-centre", "Click"],
  ["Select without zooming", "Shift+click"],
  ["Go to source", "Double-click", "Ctrl+click"],
  ["Pan and scroll", "Drag", "Scroll"],
  ["Zoom", "Pinch", "Ctrl+scroll"],
  ["Select a span in the timeline", "Shift+drag"],
];

export function Help(): JSX.Element {
  const groups = Object.entries(commandGroups()).map(([name, commands]): [string, string[][]] => [
    name,
    commands.flatMap(({ title, keys }) => (keys ? [[title, ...keys]] : [])),
  ]);
  groups.unshift(["Mouse and trackpad", GESTURES]);
  return (
    <div tabIndex={0}>
      {groups
        .filter(([, entries]) => entries.length > 0)
        .map(([name, entries]) => (
          <section key={name}>
            <h2>{name}</h2>
            {entries.map(([title, ...keys]) => (
              <p key={title}>
                <span>{title}</span>
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
    </div>
  );
}
