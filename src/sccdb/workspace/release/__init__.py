from sccdb.workspace.store import Store


def load_release(path_or_url):
    raise NotImplementedError


class Releasing(Store):
    pass
