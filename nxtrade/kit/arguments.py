"""The core's checks of arguments, for a plugin's own options."""

from nxtrade._utils.checks import check_choice, check_count, check_number

__all__ = ["check_choice", "check_count", "check_number"]
