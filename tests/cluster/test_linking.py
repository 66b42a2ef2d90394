"""mr-submit links the master, the worker and the engine into one program."""

import re
from collections import defaultdict

from processes import ROOT


def test_no_two_headers_define_the_same_type():
    """The linker would silently keep one definition of each inline member, for both."""
    headers = defaultdict(list)
    for folder in ("client", "common", "master", "worker"):
        for header in (ROOT / folder).rglob("*.h"):
            text = header.read_text()
            namespaces = re.findall(r"^namespace (millrace\S*) \{", text, re.M)
            for name in re.findall(
                r"^(?:class|struct|enum class|enum) (\w+) [^;\n]*\{", text, re.M
            ):
                headers[namespaces[0], name].append(header)
    assert ("millrace", "File") in headers
    assert not {name: places for name, places in headers.items() if len(places) > 1}
