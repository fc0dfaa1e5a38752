"""A table for a paper or a README, in LaTeX or Markdown. Users' text stays text in both."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evaluation.reports.formatting import one_line

LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # They would extend a row's \\ before them.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "’": "'",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
        "ρ": r"$\rho$",
        "−": "$-$",
    }
)


@dataclass(frozen=True)
class Printed:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    alignment: str
    """An `l` or an `r` for each column."""


def markdown(table: Printed) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", one_line(text))

    header, *rows = ([plain(cell) for cell in row] for row in (table.header, *table.rows))
    rule = [":---" if side == "l" else "---:" for side in table.alignment]
    return (
        "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)) + f"\n{plain(table.caption)}\n"
    )


def latex(table: Printed) -> str:
    def plain(text: str) -> str:
        return one_line(text).translate(LATEX)

    header, *rows = (" & ".join(map(plain, row)) + r" \\" for row in (table.header, *table.rows))
    lines = [
        r"% Needs \usepackage{booktabs, graphicx}",
        r"\begin{table}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{% Shrinks it if it is too wide.",
        rf"\begin{{tabular}}{{{table.alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{plain(table.caption)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Syntax:
    title: str
    write: Callable[[Printed], str]


SYNTAXES = {"tex": Syntax("LaTeX", latex), "md": Syntax("Markdown", markdown)}
