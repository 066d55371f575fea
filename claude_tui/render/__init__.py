"""Values and records as styled lines, Markdown and HTML, for the screen and for commands."""
