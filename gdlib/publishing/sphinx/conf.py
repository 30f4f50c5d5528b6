"""Sphinx settings for the site and for handouts."""

project = "Gradient descent"
extensions = [
    "myst_nb",
    "sphinx-mathjax-offline",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3

nb_execution_mode = "off"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"

default_role = "code"
autodoc_default_options = {
    "members": True,
    "exclude-members": "validate_theta, validate_start",
    "no-value": True,
}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # each docstring says what a parameter takes, in words
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_title = project
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_js_files = ["player.js"]
html_copy_source = False
html_show_copyright = False
html_show_sourcelink = False
