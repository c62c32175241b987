"""Tables of scores as Markdown and as LaTeX. Users' labels stay text in both."""

import re
from typing import NamedTuple

from octis_atm.progress import printable

_LATEX_SYMBOLS = {
    **{symbol: f"\\{symbol}" for symbol in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"},
    **{"↑": r"$\uparrow$", "↓": r"$\downarrow$", "×": r"$\times$"},
}


class Entry(NamedTuple):
    mean: str  # empty if there is none
    deviation: str
    bold: bool


class Table(NamedTuple):
    title: str
    label_headings: list[str]
    score_headings: list[str]
    rows: list[tuple[list[str], list[Entry]]]


def markdown(tables: list[Table], note: str) -> str:
    def text(label: str) -> str:
        return re.sub(r"[\\`*|<>\[\]&~$#]|\b_|_\b", r"\\\g<0>", printable(label))

    def cell(entry: Entry) -> str:
        return (f"**{entry.mean}**" if entry.bold else entry.mean) + (entry.deviation and f" ± {entry.deviation}")

    def table(one: Table) -> str:
        rows = [[*map(text, one.label_headings + one.score_headings)]]
        rows += [[*map(text, labels), *map(cell, entries)] for labels, entries in one.rows]
        widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return f"## {text(one.title)}\n\n" + "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)

    return "\n".join([*map(table, tables), f"{note}\n"])


def latex(tables: list[Table], note: str) -> str:
    def text(label: str) -> str:
        return printable(label).translate(str.maketrans(_LATEX_SYMBOLS))

    def cell(entry: Entry) -> str:
        mean = f"\\mathbf{{{entry.mean}}}" if entry.bold else entry.mean
        return f"${mean}" + (entry.deviation and f" \\pm {entry.deviation}") + "$" if mean else "--"

    def line(*cells: str) -> str:
        return " & ".join(cells) + r" \\"

    def table(one: Table) -> str:
        lines = [
            r"\begin{table}",
            r"\centering\small",
            f"\\caption{{{text(one.title)}. {text(note)}}}",
            f"\\begin{{tabular}}{{{'l' * len(one.label_headings)}{'r' * len(one.score_headings)}}}",
            r"\toprule",
            line(*map(text, one.label_headings + one.score_headings)),
            r"\midrule",
            *(line(*map(text, labels), *map(cell, entries)) for labels, entries in one.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    return "\n".join(["% Needs \\usepackage{booktabs}\n", *map(table, tables)])
