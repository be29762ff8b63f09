"""Text statistics in phases."""


def generate(count: int) -> list[str]:
    words, state = [], 1
    for _ in range(count):
        state = (state * 1103515245 + 12345) % 2**31
        words.append(format(state % 60000, "x") + "ing" * (state % 3))
    return words


def stems(words: list[str]) -> list[str]:
    result = []
    for word in words:
        while word.endswith("ing"):
            word = word[:-3]
        result.append(word)
    return result


def frequencies(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return counts


def bigrams(words: list[str]) -> set[str]:
    found = set()
    for word in words:
        for start in range(len(word) - 1):
            found.add(word[start : start + 2])
    return found


def distances(words: list[str]) -> int:
    total = 0
    for first, second in zip(words, words[1:]):
        for a, b in zip(first, second):
            total += abs(ord(a) - ord(b))
    return total


def wrap(words: list[str]) -> list[str]:
    lines, line = [], ""
    for word in words:
        if len(line) + len(word) > 72:
            lines.append(line)
            line = ""
        line += word + " "
    return lines


def main() -> None:
    for _ in range(12):
        words = generate(20_000)
        frequencies(stems(words))
        bigrams(words)
        distances(words[:20_000])
        wrap(words)


main()
