"""One run in each format. Every sample weighs 1 ms; folded files count samples, and the others carry time."""

import gzip
import json
from pathlib import Path

from workload import Function, Run, Stack


def write_folded(run: Run, path: Path) -> None:
    names = [function.name for function in run.functions]
    with path.open("w") as out:
        for index, count in run.counts.items():
            out.write(f"{';'.join([names[f] for f in run.stacks[index]])} {count}\n")


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def write_speedscope(run: Run, path: Path) -> None:
    texts = {index: compact(run.stacks[index]) for index in run.counts}
    total = len(run.samples)
    with path.open("w") as out:
        out.write('{"$schema":"https://www.speedscope.app/file-format-schema.json",')
        frames = [{"name": f.name, "file": f.file, "line": f.line} for f in run.functions]
        out.write(f'"shared":{compact({"frames": frames})},')
        out.write('"profiles":[{"type":"sampled","name":"main","unit":"milliseconds",')
        out.write(f'"startValue":0,"endValue":{total},"samples":[')
        out.writelines(("," if at else "") + texts[index] for at, index in enumerate(run.samples))
        out.write(f'],"weights":{compact([1] * total)}}}]}}\n')


def write_cpuprofile(run: Run, path: Path) -> None:
    """Sample i is taken at i ms and the profile ends 1 ms after the last one."""
    root = len(run.functions)
    frames = [
        compact({"functionName": f.name, "scriptId": "1" if f.file else "0", "url": f.file,
                 "lineNumber": f.line - 1, "columnNumber": f.column - 1 if f.file else -1})
        for f in [*run.functions, Function("(root)", "", 0)]
    ]
    nodes: dict[int, tuple[int, dict[int, int]]] = {1: (root, {})}
    leaves: dict[int, int] = {}
    for index in run.counts:
        node = 1
        for function in run.stacks[index]:
            node = nodes[node][1].setdefault(function, len(nodes) + 1)
            if node not in nodes:
                nodes[node] = (function, {})
        leaves[index] = node
    hits = {leaves[index]: count for index, count in run.counts.items()}
    body = ",".join(
        f'{{"id":{node},"callFrame":{frames[function]},"hitCount":{hits.get(node, 0)},'
        f'"children":[{",".join(map(str, children.values()))}]}}'
        for node, (function, children) in nodes.items()
    )
    total = len(run.samples)
    path.write_text(
        f'{{"nodes":[{body}],"startTime":1000000,"endTime":{1000000 + total * 1000},'
        f'"samples":{compact([leaves[index] for index in run.samples])},'
        f'"timeDeltas":{compact([0] + [1000] * (total - 1))}}}\n'
    )


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def write_pprof(run: Run, path: Path) -> None:
    strings = {"": 0}

    def text(number: int, value: str) -> bytes:
        return field(number, strings.setdefault(value, len(strings)))

    cpu = text(1, "cpu") + text(2, "nanoseconds")
    parts = [field(1, text(1, "samples") + text(2, "count")), field(1, cpu)]
    ids = [varint(index + 1) for index in range(len(run.functions))]
    for index, count in run.counts.items():
        locations = b"".join([ids[f] for f in reversed(run.stacks[index])])
        parts.append(field(2, field(1, locations) + field(2, varint(count) + varint(count * 10**6))))
    for key, f in enumerate(run.functions, 1):
        parts.append(field(4, field(1, key) + field(4, field(1, key) + field(2, f.line))))
        parts.append(field(5, field(1, key) + text(2, f.name) + text(4, f.file) + field(5, f.line)))
    parts += [field(6, value.encode()) for value in strings]
    parts += [field(10, len(run.samples) * 10**6), field(11, cpu), field(12, 10**6)]
    path.write_bytes(gzip.compress(b"".join(parts), compresslevel=6, mtime=0))


def write_perf_script(run: Run, path: Path) -> None:
    rows = [f"\t{0x400000 + 64 * at:16x} {f.name}+0x1c (/srv/acme)\n" for at, f in enumerate(run.functions)]
    with path.open("w") as out:
        for at, index in enumerate(run.samples):
            out.write(f"acme  4242 {100 + at / 1000:12.6f}:    1000000 cpu-clock: \n")
            out.write("".join([rows[f] for f in reversed(run.stacks[index])]) + "\n")


def write_trace(run: Run, path: Path) -> None:
    """Between two samples, the frames that differ close and open."""
    names = [compact(function.name) for function in run.functions]
    with path.open("w") as out:
        out.write('{"traceEvents":[{"name":"thread_name","ph":"M","pid":1,"tid":1,"args":{"name":"main"}}')
        opened: Stack = ()
        for at, stack in enumerate([*(run.stacks[index] for index in run.samples), ()]):
            shared = 0
            while shared < min(len(opened), len(stack)) and opened[shared] == stack[shared]:
                shared += 1
            events = [("E", f) for f in reversed(opened[shared:])] + [("B", f) for f in stack[shared:]]
            for phase, f in events:
                out.write(f',\n{{"name":{names[f]},"ph":"{phase}","ts":{at * 1000},"pid":1,"tid":1}}')
            opened = stack
        out.write("]}\n")


def write_sources(functions: list[Function], root: Path, edited: list[str]) -> None:
    """Go files that define each function on its line. Those named in `edited` have another body."""
    files: dict[str, dict[int, list[str]]] = {}
    for function in functions:
        kind, method = function.name.split(".")[-2:]
        lines = files.setdefault(function.file, {})
        body = "work(); more()" if function.name in edited else "work()"
        lines.setdefault(function.line, []).append(f"func (r {kind}) {method}() {{ {body} }}")
    for name, lines in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        lines.setdefault(1, []).insert(0, f"package {path.parent.name}")
        path.write_text("".join("; ".join(lines.get(line, [])) + "\n" for line in range(1, max(lines) + 1)))
