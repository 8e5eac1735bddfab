"""Set up the book's own extensions, which are the other files of this folder."""

from sphinx.application import Sphinx

EXTENSIONS = [
    "book_assets",
    "book_cells",
    "book_downloads",
    "book_execution",
    "book_figures",
    "book_folds",
    "book_fonts",
    "book_gallery",
    "book_handouts",
    "book_links",
    "book_logo",
    "book_math",
    "book_numbers",
    "book_omitted",
    "book_paper",
    "book_repository",
    "book_search",
    "book_slides",
    "book_stale",
    "book_streams",
    "book_title",
]


def setup(app: Sphinx) -> None:
    for name in EXTENSIONS:
        app.setup_extension(name)
