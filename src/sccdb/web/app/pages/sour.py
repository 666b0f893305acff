from sccdb import Workspace


def show(workspace: Workspace) -> None:
    pass
