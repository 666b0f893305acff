from sccdb.workspace.modelling import Modelling


class Discovery(Modelling):
    pass
