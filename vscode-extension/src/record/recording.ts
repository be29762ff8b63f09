/** Runs `flameline record --against`, and reads its progress. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export interface Recording {
  program: string;
  /** The folder to run the command in. */
  folder: string;
  /** Receives `baseline/` and `current/`. */
  output: string;
  command: string;
  revision: string;
  build: string;
  profiler: string;
  /** 0 leaves it to the recorder. */
  runs: number;
}

export interface Step {
  done: number;
  total: number;
  message: string;
}

export interface Observer {
  step: (step: Step) => void;
  /** A line that the profiled command or its build printed. */
  line: (line: string) => void;
  cancel: AbortSignal;
}

type RecordEvent = ({ event: "progress" } & Step) | { event: "error"; message: string };

/** Resolves once the recorder has exited and cleaned up: true when both sides were recorded. */
export async function record(recording: Recording, { step, line, cancel }: Observer): Promise<boolean> {
  const child = spawn(recording.program, recordArguments(recording), {
    cwd: recording.folder,
    windowsHide: true,
  });
  // Closing its input asks the recorder to clean up and exit, on every system and also when the editor dies.
  const stop = () => child.stdin.destroy();
  if (cancel.aborted) stop();
  cancel.addEventListener("abort", stop);
  let failure = "";
  let lastLine = "";
  createInterface({ input: child.stdout }).on("line", line);
  createInterface({ input: child.stderr }).on("line", (text) => {
    const event = eventIn(text);
    if (event?.event === "progress") step(event);
    else if (event) failure = event.message;
    else {
      line(text);
      lastLine = text.trim() || lastLine;
    }
  });
  const [code] = (await once(child, "close")) as [number | null];
  if (code === 0 || cancel.aborted) return code === 0;
  throw new Error(withSettings(failure || lastLine || "The recorder was stopped."));
}

/** The recorder's advice names its flags, and the editor has a setting for each. */
function withSettings(message: string): string {
  return message
    .replace(/^--against /, "it ")
    .replace(/(?<=^|[\s(])--(build|profiler|runs)\b/g, "the setting `flameline.record.$1`");
}

function recordArguments({ output, command, revision, build, profiler, runs }: Recording): string[] {
  return [
    ...["record", `--against=${revision}`],
    ...(runs > 0 ? [`--runs=${runs}`] : []),
    ...(profiler === "" ? [] : [`--profiler=${profiler}`]),
    ...(build.trim() === "" ? [] : [`--build=${build}`]),
    ...["--progress", "json", "--cancel-on-stdin-close", "-o", output, "--", command],
  ];
}

/** The recorder's own lines are JSON, but the profiled command may print anything between them. */
function eventIn(line: string): RecordEvent | undefined {
  try {
    const value = JSON.parse(line) as Partial<RecordEvent> | null;
    const isEvent =
      (value?.event === "progress" || value?.event === "error") && typeof value.message === "string";
    return isEvent ? (value as RecordEvent) : undefined;
  } catch {
    return undefined;
  }
}
