"""The manual as a site, with the API's reference from its docstrings: `sphinx-build docs site`."""

import re
from importlib.metadata import version as version_of

project = "morphogen"
release = version_of(project)
extensions = ["myst_parser", "sphinx.ext.autodoc"]
html_theme = "furo"
html_show_copyright = False

myst_heading_anchors = 3
default_role = "code"
add_module_names = False
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
autodoc_default_options = {"exclude-members": "model_config, model_post_init"}


def caption_files(app, name, source):
    """A block that is a file is shown under that file's name."""
    source[0] = re.sub(r'^```(\w+) title="(.+)"$', r"```{code-block} \1\n:caption: \2\n", source[0], flags=re.MULTILINE)


def setup(app):
    app.connect("source-read", caption_files)
