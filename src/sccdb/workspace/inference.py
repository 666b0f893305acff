from sccdb.workspace.modelling import Modelling


class Inference(Modelling):
    pass
