"""What a plugin needs from the core to declare its methods and to check their options."""

from nxtrade._utils.checks import check_choice, check_count, check_number
from nxtrade.hookspecs import Entry, hookimpl

__all__ = ["Entry", "check_choice", "check_count", "check_number", "hookimpl"]
