#!/usr/bin/env python3
"""Bitwuzla's command, as far as patsel uses it. Its package on PyPI has only the library."""

import sys

import bitwuzla


def new_parser() -> bitwuzla.Parser:
    return bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options())


def main() -> None:
    parser = new_parser()
    for line in sys.stdin:
        if line.startswith("(reset)"):
            parser = new_parser()
        parser.parse(line.removeprefix("(reset)"), False, False)


main()
