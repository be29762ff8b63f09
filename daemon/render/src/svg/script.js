// Hover, zoom and search. Names are only ever read and written as text.
(() => {
  /**
   * @typedef {object} Frame
   * @property {Element} group
   * @property {Element} rect
   * @property {string} title
   * @property {string} name
   * @property {string} fill
   * @property {number} x Where it is with no zoom.
   * @property {number} y
   * @property {number} width
   * @property {number} level Its distance from the root.
   */

  const MATCH = "rgb(230,0,230)";
  const svg = document.currentScript?.closest("svg") ?? document.documentElement;
  /** @type {(id: string) => SVGElement} */
  const part = (id) => /** @type {SVGElement} */ (svg.querySelector(`#${id}`));
  /** @type {(element: Element, name: string) => number} */
  const number = (element, name) => Number(element.getAttribute(name));
  /** @type {(element: Element, visible: boolean) => void} */
  const show = (element, visible) => element.setAttribute("display", visible ? "inline" : "none");

  const graph = part("frames");
  if (graph.children.length === 0) return;
  const advance = number(graph, "data-advance");
  const inset = number(graph, "data-inset");
  const rootY = number(graph.children[0].children[1], "y");

  /** In preorder, so a frame's descendants follow it. @type {Frame[]} */
  const frames = Array.from(graph.children, (group) => {
    const rect = group.children[1];
    const title = group.children[0].textContent ?? "";
    const first = title.split("\n")[0];
    const [x, y, width] = ["x", "y", "width"].map((name) => number(rect, name));
    const name = first.slice(0, first.lastIndexOf(" ("));
    return {
      group,
      rect,
      title,
      name,
      fill: rect.getAttribute("fill") ?? "",
      x,
      y,
      width,
      level: Math.abs(y - rootY),
    };
  });
  const root = frames[0];
  const indexOf = new Map(frames.map(({ group }, index) => [group, index]));
  let pattern = "";
  let ignoreCase = false;

  /** Counts East Asian characters and emoji as two columns. @type {(text: string, pixels: number) => string} */
  function shorten(text, pixels) {
    const room = Math.floor(pixels / advance);
    if (room < number(graph, "data-shortest")) return "";
    let [used, kept] = [0, ""];
    for (const character of text) {
      used += character >= "\u2e80" ? 2 : 1;
      if (used > room) return `${kept}…`;
      if (used < room) kept += character;
    }
    return text;
  }

  /** An import path goes first, as in the picture's own labels. @type {(name: string, pixels: number) => string} */
  function fitted(name, pixels) {
    return shorten(name, pixels) === name ? name : shorten(name.replace(/^[^([< ]*\/(?=.)/, ""), pixels);
  }

  /** @type {(frame: Frame, x: number, width: number) => void} */
  function place({ group, rect, name, y }, x, width) {
    rect.setAttribute("x", String(x));
    rect.setAttribute("width", String(width));
    const text = graph.dataset.labels === "true" ? fitted(name, width - 2 * inset) : "";
    if (text === "") return group.children[2]?.remove();
    const label = group.children[2] ?? group.appendChild(document.createElementNS(svg.namespaceURI, "text"));
    label.setAttribute("x", String(x + inset));
    label.setAttribute("y", String(y + number(graph, "data-baseline")));
    label.textContent = text;
  }

  /** @type {(target: number) => void} */
  function zoom(target) {
    const focus = frames[target];
    const scale = root.width / focus.width;
    let level = focus.level;
    for (const frame of frames.slice(0, target).reverse()) {
      const isAncestor = frame.level < level;
      show(frame.group, isAncestor);
      if (!isAncestor) continue;
      // A thread's root has no ancestor.
      level = frame.group.classList.contains("extra") ? 0 : frame.level;
      frame.group.setAttribute("opacity", "0.5");
      place(frame, root.x, root.width);
    }
    let isInside = true;
    for (const frame of frames.slice(target)) {
      isInside &&= frame === focus || frame.level > focus.level;
      show(frame.group, isInside);
      if (!isInside) continue;
      frame.group.removeAttribute("opacity");
      place(frame, root.x + (frame.x - focus.x) * scale, frame.width * scale);
    }
    show(part("unzoom"), target > 0);
  }

  /** Lights the matches and returns their share of the whole. @type {(regex: RegExp | null) => number} */
  function highlight(regex) {
    let [width, countedLevel] = [0, Infinity];
    for (const frame of frames) {
      const names = [frame.name, /\nrecorded as (.*)/.exec(frame.title)?.[1] ?? frame.name];
      const matches = !frame.group.classList.contains("extra") && names.some((name) => regex?.test(name));
      frame.rect.setAttribute("fill", matches ? MATCH : frame.fill);
      // A match inside another is part of that one's width already.
      if (frame.level > countedLevel) continue;
      countedLevel = matches ? frame.level : Infinity;
      if (matches) width += frame.width;
    }
    return (100 * width) / root.width;
  }

  /** @type {(text: string) => void} */
  function search(text) {
    pattern = text;
    part("search").classList.toggle("on", pattern !== "");
    try {
      const share = highlight(pattern === "" ? null : new RegExp(pattern, ignoreCase ? "i" : ""));
      part("matched").textContent = pattern === "" ? "" : `Matched: ${share.toFixed(1)}%`;
    } catch {
      highlight(null);
      part("matched").textContent = "Not a regular expression";
    }
  }

  function ask() {
    search(
      window.prompt("Search for a regular expression (Ctrl-I ignores case, Esc clears)", pattern) ?? pattern,
    );
  }

  function toggleCase() {
    ignoreCase = part("ignorecase").classList.toggle("on");
    search(pattern);
  }

  /** @type {(event: Event) => number | undefined} */
  const frameAt = (event) => indexOf.get(/** @type {Element} */ (event.target).closest("g") ?? graph);

  /** The numbers stay whole; the name and then the location give way. @type {(frame: Frame) => string} */
  function describe({ title, name }) {
    const [first, ...rest] = title.split("\n");
    const numbers = first.slice(name.length);
    const room = root.width - advance * ((part("matched").textContent ?? "").length + 1);
    const start = shorten(name, Math.max(room - advance * numbers.length, 20 * advance)) + numbers;
    return shorten([start, ...rest].join(" · "), room);
  }

  svg.addEventListener("mouseover", (event) => {
    const index = frameAt(event);
    part("details").textContent = index === undefined ? "" : describe(frames[index]);
  });
  graph.addEventListener("click", (event) => zoom(frameAt(event) ?? 0));
  part("unzoom").addEventListener("click", () => zoom(0));
  part("search").addEventListener("click", () => (pattern === "" ? ask() : search("")));
  part("ignorecase").addEventListener("click", toggleCase);
  window.addEventListener("keydown", (event) => {
    const key = event.ctrlKey || event.metaKey ? `Ctrl-${event.key.toLowerCase()}` : event.key;
    if (key === "Escape") return pattern === "" ? zoom(0) : search("");
    const action = { "Ctrl-f": ask, "Ctrl-i": toggleCase }[key];
    if (action) event.preventDefault();
    action?.();
  });
  show(part("search"), true);
  show(part("ignorecase"), true);
  // A deep graph's root is far down, and its first screen nearly empty.
  if (window === window.top && svg === document.documentElement)
    root.rect.scrollIntoView({ block: "nearest" });
})();
