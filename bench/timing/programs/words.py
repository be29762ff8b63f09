"""Counts and ranks made-up words. The study sets ROUNDS."""

ROUNDS = 100


def rank(seed: int) -> int:
    counts: dict[str, int] = {}
    for _ in range(5000):
        seed = (seed * 75 + 74) % 65537
        word = f"w{seed % 1500}"
        counts[word] = counts.get(word, 0) + 1
    return sorted(counts.values(), reverse=True)[0]


print(sum(rank(number) for number in range(ROUNDS)))
