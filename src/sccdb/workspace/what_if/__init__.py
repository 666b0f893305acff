"""One set of conditions put to one model: the form, its answer, and what lies around it."""

from sccdb.workspace.what_if.case import Case
from sccdb.workspace.what_if.form import Field, Form
from sccdb.workspace.what_if.neighbours import nearest_tests

__all__ = ["Case", "Field", "Form", "nearest_tests"]
