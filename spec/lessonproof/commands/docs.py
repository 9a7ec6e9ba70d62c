from argparse import Namespace
from pathlib import Path

from ..pack.lint import require_clean
from ..pack.loader import load_pack
from ..report.spec_pages import spec_pages
from ..system.files import write_atomically


def run(arguments: Namespace) -> int:
    pack = load_pack(arguments.pack)
    require_clean(pack)
    pages = spec_pages(pack)
    for name, page in pages.items():
        write_atomically(Path(arguments.folder, name), page)
    print(f"{len(pages)} pages in {arguments.folder}")
    return 0
