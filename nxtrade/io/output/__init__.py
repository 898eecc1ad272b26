"""Writes results: whole or not at all, never over a user's file unasked, and with text as text."""

from nxtrade.io.output.files import check_free, protecting, write_files, write_page
from nxtrade.io.output.tables import to_csv, to_latex

__all__ = ["check_free", "protecting", "to_csv", "to_latex", "write_files", "write_page"]
