"""A table from a paper's source: `tabular`, `longtable` or AASTeX's `deluxetable`."""

import re

from grb_assets.errors import InputError
from grb_assets.sources.readers.formats import delimited
from grb_assets.sources.readers.table import IsHeader, Table

_BEGIN = re.compile(r"\\begin\{(?:tabular|longtable|deluxetable)\*?\}\s*(?:\[\w*\])?\s*\{(?:[^{}]|\{[^{}]*\})*\}")
_RULES = re.compile(r"\\(hline|toprule|midrule|bottomrule|tableline|centering|end(first)?head|end(last)?foot)\b")
_MARK = r"\^\{?(\\rm )?[a-z*]\}?"
_FOOTNOTE_MARK = re.compile(rf"\${_MARK}\$|{_MARK}(?=\$)|\\(tablenotemark|label|cline|tablewidth)\{{[^}}]*\}}")
_TITLES = ["caption", "tablecaption", "tablecomments", "cutinhead", "sidehead"]


def read(text: str, is_header: IsHeader) -> list[Table]:
    """The rows as plain text. Captions and notes are comments."""
    from pylatexenc import latex2text, latexwalker, macrospec

    if len(_BEGIN.findall(text)) != 1:
        raise InputError("expected one LaTeX table in the file; save each in a file of its own")
    source = _FOOTNOTE_MARK.sub("", _RULES.sub("", _BEGIN.sub(r"\\\\", text)))
    source = re.sub(r"\\(begin|end)\{\w+\*?\}(\[[\w!]*\])?|\\(startdata|enddata)\b", r"\\\\", source)

    # The library's own rendering runs a row's cells together, and knows nothing of AASTeX.
    arguments = dict.fromkeys([*_TITLES, "tablehead", "colhead"], "{")
    parsing = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, spec) for name, spec in (arguments | {"multicolumn": "{{{"}).items()]
    parsing.add_context_category("tables", macros=macros, prepend=True)
    shown = dict.fromkeys(_TITLES, "\f# %s\f")
    shown |= {"tablehead": "\f%s\f", "colhead": "%s", "multicolumn": "%(3)s", "nodata": "", "\\": "\f"}
    rendering = latex2text.get_default_latex_context_db()
    rendering.add_context_category(
        "tables",
        macros=[latex2text.MacroTextSpec(name, simplify_repl=plain) for name, plain in shown.items()],
        specials=[latex2text.SpecialsTextSpec("&", "\v")],
        prepend=True,
    )
    nodes = latexwalker.LatexWalker(source, latex_context=parsing).get_latex_nodes()[0]
    plain = latex2text.LatexNodes2Text(latex_context=rendering).nodelist_to_text(nodes)
    rows = ["\t".join(" ".join(cell.split()) for cell in row.split("\v")) for row in plain.split("\f")]
    return delimited.read("\n".join(row for row in rows if row.strip()), is_header, "\t")
