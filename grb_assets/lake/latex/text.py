"""Any text as LaTeX that compiles with no package, and how wide it is set."""

import re
import unicodedata
from functools import lru_cache

_SPECIAL = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    '"': "''",
    "[": "{[}",  # After a row's end, these two would be read as its options.
    "*": "{*}",
}
_SIGNS = "±°µÅßøØłŁæœ≤≥≈“”ΓΔΘΛΞΠΣΦΨΩ"
_SIGNS += "\N{MULTIPLICATION SIGN}\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{TILDE OPERATOR}\u2018\u2019"
_ACCENTS = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
"""Those that LaTeX's default fonts have, after their letter."""
_WIDTHS_EM = {" ": 0.36, **dict.fromkeys(".,:;!'|[]ijl", 0.31), **dict.fromkeys("()-frt", 0.42), "m": 0.89, "w": 0.77}
_WIDTHS_EM |= dict.fromkeys("bdhknpquvxy", 0.6) | dict.fromkeys("+=<>&%#@±", 0.85) | {"M": 0.98, "W": 1.1}
"""Of Computer Modern at 8 pt, rounded up."""
_LONGEST_WORD = 14
"""A longer one can be broken anywhere."""


@lru_cache(maxsize=4096)
def escaped(text: str) -> str:
    """A character that the default fonts lack is given by its code point."""
    words = unicodedata.normalize("NFC", text).split()
    return " ".join(r"\allowbreak{}".join("".join(map(_character, part)) for part in _parts(word)) for word in words)


@lru_cache(maxsize=4096)
def width_em(text: str) -> float:
    """Of plain text, on one line."""
    return sum(map(_character_em, text))


def word_width_em(text: str) -> float:
    """Of the widest part of `text` that cannot be broken."""
    return max((width_em(part) for word in text.split() for part in _parts(word)), default=0)


def math_width_em(tex: str) -> float:
    """Of a symbol, a unit or a number. Raised and lowered characters count as whole ones, unless they are stacked."""
    tex = re.sub(r"_\{-[\d.]+\}|\\(mathrm|mathcal|hat|,)|[$^_{} ]", "", tex.replace(r"\log", "log:"))
    return width_em(re.sub(r"\\[A-Za-z]+|-", "+", tex))


def _parts(word: str) -> list[str]:
    return [word[start : start + _LONGEST_WORD] for start in range(0, len(word), _LONGEST_WORD)]


def _character_em(character: str) -> float:
    if character.isascii():
        return _WIDTHS_EM.get(character, 0.8 if character.isupper() else 0.54)
    return 1.0 if _is_known(character) else 5.0


def _is_known(character: str) -> bool:
    is_accented = _ACCENTS.fullmatch(unicodedata.normalize("NFD", character))
    is_greek = "\N{GREEK SMALL LETTER ALPHA}" <= character <= "ω"
    return character in _SIGNS or is_greek or bool(is_accented and ord(character) < 0x180)


def _character(character: str) -> str:
    if " " <= character <= "~":
        return _SPECIAL.get(character, character)
    if not _is_known(character):
        return f"U+{ord(character):04X}"
    from pylatexenc.latexencode import unicode_to_latex

    return unicode_to_latex(character, replacement_latex_protection="braces-all", unknown_char_warning=False)
