"""The manual as a site, with the API's reference from its docstrings: `sphinx-build docs site`."""

import re
from importlib.metadata import version as version_of

import morphogen
from morphogen.schema import Settings

# Once autodoc has looked at a class of settings, pydantic can build no further one. So all are loaded first.
for name in morphogen.__all__:
    getattr(morphogen, name)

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
autodoc_default_options = {"members": True, "exclude-members": "model_config, model_post_init"}


def caption_files(app, name, source):
    """A block that is a file is shown under that file's name."""
    source[0] = re.sub(r'^```(\w+) title="(.+)"$', r"```{code-block} \1\n:caption: \2\n", source[0], flags=re.MULTILINE)


def shorten_settings(app, what, name, value, options, signature, returned):
    """Their keys and defaults have a page of their own."""
    return ("(**settings)", None) if isinstance(value, type) and issubclass(value, Settings) else None


def setup(app):
    app.connect("autodoc-process-signature", shorten_settings)
    app.connect("source-read", caption_files)
