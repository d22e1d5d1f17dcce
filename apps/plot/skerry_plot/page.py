"""The report's HTML. Text becomes markup only here, and is escaped on the way."""

import base64
import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NewType

Html = NewType("Html", str)

STYLE = """
body { font: 15px/1.5 system-ui, "DejaVu Sans", sans-serif; color: #222; background: #fff;
       max-width: 70em; margin: 2em auto; padding: 0 1em; }
h1 { margin: 1.5em 0 0; border-bottom: 2px solid #222; }
h1 small { font-size: 55%; font-weight: normal; color: #666; margin-left: 1em; }
h2 { margin: 1.6em 0 0.2em; font-size: 120%; }
p { margin: 0.4em 0; }
pre { white-space: pre-wrap; background: #f4f4f4; padding: 0.6em; font-size: 85%; }
img { width: 100%; }
summary { cursor: pointer; margin: 0.6em 0; color: #0072b2; }
table { border-collapse: collapse; margin: 0.8em 0; font-size: 90%; }
th, td { padding: 0.2em 0.9em; text-align: left; border-bottom: 1px solid #ddd; }
th { border-color: #222; }
td, small { overflow-wrap: break-word; max-width: 36em; }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
"""


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Html]


def printable(text: str) -> str:
    """With escapes in place of control characters, and of bytes that are not UTF-8."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1].replace("udc", "x") for c in text)


def _plain(text: object) -> str:
    return html.escape(printable(str(text)))


def heading(text: str) -> Html:
    return Html(f"<h2>{_plain(text)}</h2>")


def paragraph(text: str) -> Html:
    return Html(f"<p>{_plain(text)}</p>")


def code(text: str) -> Html:
    return Html(f"<pre>{_plain(text)}</pre>")


def image(svg: bytes, description: str) -> Html:
    data = base64.b64encode(svg).decode()
    return Html(f'<img alt="{_plain(description)}" src="data:image/svg+xml;base64,{data}">')


def table(words: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    """The columns of `words` come first, and those of `figures` are set flush right."""

    def line(tag: str, cells: Sequence[object]) -> str:
        kinds = [""] * len(words) + [' class="figure"'] * len(figures)
        pairs = zip(kinds, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{kind}>{_plain(cell)}</{tag}>" for kind, cell in pairs)

    lines = [line("th", [*words, *figures]), *(line("td", row) for row in rows)]
    return Html("<table>\n" + "</tr>\n".join(lines) + "</tr>\n</table>")


def folded(summary: str, content: Html) -> Html:
    return Html(f"<details><summary>{_plain(summary)}</summary>\n{content}</details>")


def document(sections: Mapping[Path, Section]) -> Html:
    body = "\n".join(
        f"<h1>{_plain(section.title)} <small>{_plain(path)}</small></h1>\n"
        + "\n".join(section.parts)
        for path, section in sections.items()
    )
    return Html(
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>Skerry: {_plain(next(iter(sections)))}</title>\n<style>{STYLE}</style>\n"
        f"</head>\n<body>\n{body}\n</body>\n</html>\n"
    )
