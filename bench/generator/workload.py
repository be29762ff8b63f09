"""A seeded program: its functions, its call stacks, and the samples of one run."""

import random
from collections import Counter
from typing import NamedTuple

WORDS = (
    "cache codec query index router journal buffer schema stream worker ledger "
    "parser planner storage render socket batch filter token shard"
).split()
VERBS = "read write flush decode encode resolve merge visit poll lookup".split()

Stack = tuple[int, ...]  # Function indices, root first.


class Function(NamedTuple):
    name: str
    file: str
    line: int
    column: int = 1


class Run(NamedTuple):
    functions: list[Function]
    stacks: list[Stack]
    samples: list[int]  # Stack indices in time order.
    counts: Counter[int]  # Samples per stack index.


def make_function(rng: random.Random, index: int) -> Function:
    package, module, kind, noun = rng.sample(WORDS, 4)
    name = f"acme/{package}/{module}.{kind.title()}.{rng.choice(VERBS)}{noun.title()}{index}"
    return Function(name, f"src/{package}/{module}/{kind}.go", rng.randint(1, 2000))


def make_stacks(rng: random.Random, functions: int, count: int) -> list[Stack]:
    """Grow a call tree: each new stack branches off a prefix of an earlier one."""
    stacks = [tuple(range(depth)) for depth in (10, 25, 40, 55, 70)]
    seen = set(stacks)
    while len(stacks) < count:
        parent = rng.choice(stacks)
        keep = 4 if rng.random() < 0.01 else max(4, len(parent) - rng.randint(0, 8))
        frames = list(parent[:keep])
        depth = rng.randint(10, 80) if keep == 4 else min(80, max(10, keep + rng.randint(1, 7)))
        while len(frames) < depth:
            recurse = rng.random() < 0.04
            frames.append(rng.choice(frames[-3:]) if recurse else int(functions * rng.random() ** 2))
        if (stack := tuple(frames)) not in seen:
            seen.add(stack)
            stacks.append(stack)
    rng.shuffle(stacks)
    return stacks


def make_varied_function(rng: random.Random, index: int) -> Function:
    """Named as in C++, where names are long and unequal."""
    scopes = "::".join(rng.sample(WORDS, rng.randint(1, 4)))
    arguments = ", ".join(f"{word.title()} const&" for word in rng.sample(WORDS, rng.randint(0, 3)))
    name = f"{scopes}::{rng.choice(VERBS)}{index}({arguments})"
    return Function(name, f"src/{scopes.replace('::', '/')}.cc", rng.randint(1, 2000))


def make_varied_stacks(rng: random.Random, functions: int, count: int) -> list[Stack]:
    """Walks through a call graph, as in a large server: stacks part early, and meet again in shared callees."""
    callees = [
        [int(functions * rng.random() ** 2) for _ in range(1 + int(8 * rng.random() ** 3))] for _ in range(functions)
    ]
    stacks: dict[Stack, None] = {}
    while len(stacks) < count:
        frames = [0, int(functions * rng.random() ** 8)]
        for _ in range(rng.randint(4, 36)):
            frames.append(rng.choice(callees[frames[-1]]))
        stacks[tuple(frames)] = None
    return list(stacks)
