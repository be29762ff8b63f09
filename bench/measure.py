"""Run a pipeline, given as a JSON list of commands, and print its time and its largest process's peak memory.

Node cannot ask for a child's peak memory.
"""

import json
import os
import subprocess
import sys
import time

# macOS counts bytes, and Linux kibibytes.
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def warm(commands: list[list[str]]) -> None:
    """Read the programs and the files that they name, so that no run waits for the disk."""
    for name in {word for command in commands for word in command if os.path.isfile(word)}:
        with open(name, "rb", buffering=0) as file:
            while file.read(1 << 20):
                pass


def main() -> None:
    commands: list[list[str]] = json.loads(sys.argv[1])
    children: list[subprocess.Popen[bytes]] = []
    warm(commands)
    start = time.perf_counter()
    for command in commands:
        source = children[-1].stdout if children else subprocess.DEVNULL
        sink = subprocess.DEVNULL if command is commands[-1] else subprocess.PIPE
        children.append(subprocess.Popen(command, stdin=source, stdout=sink, stderr=subprocess.DEVNULL))
    endings = [os.wait4(child.pid, 0) for child in children]
    elapsed = time.perf_counter() - start
    if any(status for _, status, _ in endings):
        sys.exit(f"{commands} failed")
    print(json.dumps({"ms": elapsed * 1000, "peak": max(usage.ru_maxrss for _, _, usage in endings) * RSS_UNIT}))


if __name__ == "__main__":
    main()
