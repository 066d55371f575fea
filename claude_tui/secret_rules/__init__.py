"""What a credential looks like: the rules behind both the audit and the masking."""

from claude_tui.secret_rules.detection import find_secrets
from claude_tui.secret_rules.secret import LONGEST_SECRET, Secret

__all__ = ["LONGEST_SECRET", "Secret", "find_secrets"]
