"""One module for each page, with `show(workspace)`. The shell writes the title."""
