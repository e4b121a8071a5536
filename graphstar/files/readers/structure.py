"""Whether text of no known format is a text on each line, or records that span lines.

Lines that are each a text do not depend on one another. In a file of records they do: many hold
only a tag with a short value or the syntax of some language, or they come in a repeating order.
"""

import re
from collections import Counter
from itertools import groupby, pairwise

_SAMPLE_BYTES, _SAMPLE_LINES, _HEAD_LINES = 1 << 18, 1_000, 30
_SHORT = 30
_WORD = re.compile("[A-Z]{2} ").fullmatch
_SEPARATOR = re.compile(r"[,;|](?=[!-~])(?!\d{3}\b)")
_TAG = re.compile(
    r"""\s*(?:-\ +)?(
        "?[A-Za-z][\w./-]{0,30}(?:\ [A-Za-z]\w{0,15}){0,2}"?(?:;[^\s:]+)?\s{0,12}(?::(?!//)|=)
      | [A-Z][A-Z0-9]{1,3}(?:\ +-(?=\ |$)|\ \ |$) | [A-Z][A-Z0-9]\ | [%.\\][A-Z0-9!@](?=\s|$)
      | =\w{3}\ | \#[*@%!] | <[\w:-]+[^<>]*> )""",
    re.VERBOSE,
)
_SYNTAX = re.compile(
    r"""[\d!-/:-@[-`{-~\s]+$                    # no word at all
      | \s*<[\w/?!].*>$ | \s*\[[^][]*\]\]?$      # an element, or a section
      | .*(?:[\w'")\]];|[)\]}'"],|\ [{(])$       # the end of a statement or of a row
      | .*\d\ --?>\ \d | \S+\ \S+\ \S.*[">]\ \.$  # a span of time, or a triple
      | \s*(?:--\ |/\*|//\ |[%\#]\ )               # a comment
      | \s*[(<'"].*['"\d]\)$ | .*\w\)\ [A-Z]+$""",
    re.VERBOSE,
)


def spans_lines(data: bytes, *, doubtful: bool = False, has_header: bool = False) -> bool:
    r"""Whether the start of some UTF-8 shows records of several lines, markup or code.

    Less evidence is enough for a ``doubtful`` file, whose suffix does not say that it is text.
    One that ``has_header`` is a table whatever its cells hold, unless it starts as code does.

    >>> spans_lines(b"BEGIN:VCARD\nVERSION:3.0\nFN:Front desk\nEND:VCARD")
    True
    >>> spans_lines(b"Update: oil fell on Monday\nGas rose\nCoal was flat\nSo was tin")
    False
    """
    start = data[:_SAMPLE_BYTES].splitlines()[:_SAMPLE_LINES]
    lines = [line.decode(errors="ignore").rstrip() for line in start]
    filled = [line for line in lines if line]
    if has_header and not any(map(_SYNTAX.match, filled[:1])):
        return False
    tags = [_TAG.match(line[:200]) for line in filled]
    kinds = [tag[1].strip() if tag else "" for tag in tags]
    # One label on many lines, as in "Re:", is no structure.
    others = {kind for kind, _ in Counter(filter(None, kinds)).most_common()[1:]}

    def is_marked(line: str, tag: re.Match[str] | None) -> bool:
        if _SYNTAX.match(line) or (len(others) > 1 and line[0] in " \t"):
            return True
        # Two capitals alone may be a word, such as "US".
        return bool(
            tag
            and tag[1].strip() in others
            and not _WORD(tag[1])
            and len(line) - tag.end() <= _SHORT
        )

    marked = list(map(is_marked, filled, tags, strict=True))
    share = 0.15 if doubtful else 0.3
    enough = min(len(filled), 2 if doubtful else 3)
    return (
        any(
            sum(part) >= max(enough, share * len(part), 1)
            for part in (marked[:_HEAD_LINES], marked)
        )
        or _in_fixed_order(kinds)
        or _in_blocks(lines)
        or (not has_header and _in_columns(filled))
    )


def _in_fixed_order(kinds: list[str]) -> bool:
    """Whether tags recur in one order: two by turns, or more that seldom swap places."""
    tagged = [kind for kind in kinds if kind]
    if len(tagged) < max(4, len(kinds) / 4):
        return False
    steps = Counter(pairwise(kind for kind, _ in groupby(tagged)))
    if len(set(tagged)) <= 2:
        return steps.total() == len(tagged) - 1 and 2 * len(tagged) > len(kinds)
    swapped = sum(min(count, steps[second, first]) for (first, second), count in steps.items())
    return len(steps) <= 0.75 * steps.total() and swapped <= 0.2 * steps.total()


def _in_blocks(lines: list[str]) -> bool:
    """Whether blank lines part small blocks of one size, or paragraphs that are wrapped."""
    blocks = [list(block) for filled, block in groupby(lines, bool) if filled]
    sizes = {len(block) for block in blocks[:-1]}
    if len(blocks) > 2 and len(sizes) == 1 and 1 < min(sizes) <= 4 and len(blocks[-1]) > 1:
        return True
    lengths = sorted(len(line) for line in lines if line)
    if len(blocks) < 2 or len(lengths) > 25 * len(blocks):
        return False
    width = lengths[len(lengths) * 9 // 10]
    wrapped = sum(
        len(line) + len(following.split()[0]) >= width
        and line[-1] not in ".!?"
        and following.lstrip()[0].islower()
        for block in blocks
        for line, following in pairwise(block)
    )
    return 60 <= width <= 100 and wrapped >= max(2, len(lengths) / 5)


def _in_columns(lines: list[str]) -> bool:
    """Whether most lines have one number of cells, with no space after their separators."""
    counts = Counter(len(_SEPARATOR.findall(line)) for line in lines)
    return any(cells > 1 and count >= max(4, 0.8 * len(lines)) for cells, count in counts.items())
