/** A frame as it was last painted. The graph's canvas lists them in its `drawnFrames`, for tests to read. */
export interface DrawnFrame {
  name: string;
  row: number;
  /** The text on it, which is empty where none fits. */
  label: string;
  /** A point inside it and clear of its text, in CSS pixels from the canvas's corner. */
  point: { x: number; y: number };
  /** Null in the Radial view. */
  rectangle: { x: number; y: number; width: number; height: number } | null;
  dimmed: boolean;
  selected: boolean;
  /** How many frames it stands for. */
  folded: number;
}

export interface GraphProbe {
  /** Null while the graph is moving or waiting for an answer. */
  drawnFrames: () => DrawnFrame[] | null;
}
