"""Lines that are safe to print where a terminal or a CI runner reads them."""

from annogate.wording import visible


def log_line(text: str) -> str:
    """With control characters spelt out, and a backslash in anything like a workflow command."""
    text = visible(text).replace("##[", "##\\[")
    return text.replace("::", "\\::", 1) if text.lstrip().startswith("::") else text
