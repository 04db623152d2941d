"""What an import path looks like."""


def is_import_path(text: object) -> bool:
    return isinstance(text, str) and "." in text and all(map(str.isidentifier, text.split(".")))
