"""Draws pairs of throughputs as horizontal bars on one linear scale, in SVG."""

from dataclasses import dataclass
from html import escape

WIDTH, MARGIN, BARS_LEFT, BARS_WIDTH = 860, 20, 230, 510
ROW, BAR = 26, 9
OURS, THEIRS, INK, FAINT = "#1f6feb", "#afb8c1", "#1f2328", "#59636e"


@dataclass
class Pair:
    label: str
    ours: float
    theirs: float


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(content)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR}" rx="1" fill="{colour}"/>'


def draw(groups: dict[str, list[Pair]]) -> str:
    """`groups` has the pairs for each peer."""
    longest = max((max(pair.ours, pair.theirs) for pairs in groups.values() for pair in pairs), default=1)
    heading, ratio = 'font-weight="600" font-size="14"', 'text-anchor="end" font-weight="600"'
    shapes = [
        text(MARGIN, 30, "MB/s of input on one thread, bytes to bytes", 'font-weight="600" font-size="16"')
    ]
    for x, colour, name in ((WIDTH - 170, OURS, "remold"), (WIDTH - 80, THEIRS, "peer")):
        shapes += [bar(x, 21, 18, colour), text(x + 24, 30, name)]
    y = 40
    for peer, pairs in groups.items():
        shapes.append(f'<path d="M{MARGIN} {y + 6}H{WIDTH - MARGIN}" stroke="#d1d9e0"/>')
        shapes.append(text(MARGIN, y + 27, f"Against {peer}", heading))
        y += 38
        for pair in pairs:
            shapes.append(text(BARS_LEFT - 10, y + BAR + 4, pair.label, 'text-anchor="end"'))
            for top, rate, colour in ((y, pair.ours, OURS), (y + BAR + 1, pair.theirs, THEIRS)):
                width = BARS_WIDTH * rate / longest
                shapes.append(bar(BARS_LEFT, top, width, colour))
                shapes.append(
                    text(BARS_LEFT + width + 4, top + 8, f"{rate:,.0f}", f'font-size="10" fill="{FAINT}"')
                )
            shapes.append(text(WIDTH - MARGIN, y + BAR + 4, f"{pair.ours / pair.theirs:.1f}x", ratio))
            y += ROW
    height = y + 10
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}"'
            f' height="{height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{INK}">',
            '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
