"""What a classifier's settings, and those of its imputer, are judged by."""

from dataclasses import dataclass, field

from sklearn.metrics import roc_auc_score

from sccdb.physics.base import Floats
from sccdb.zoo.risk import gain, imputation
from sccdb.zoo.risk.committee import Logistic, XGBoost
from sccdb.zoo.risk.hidden_values import Quiz, gappy
from sccdb.zoo.risk.oversampling import Sample
from sccdb.zoo.tuning.objective import Objective
from sccdb.zoo.tuning.spaces import Settings, Stage


@dataclass(eq=False)
class AucObjective(Objective):
    prepared: dict[tuple[int, str], tuple[Sample, Floats]] = field(default_factory=dict)

    def for_stage(self, stage: Stage) -> Objective:
        imputing = set(stage.ranges) & set(gain.DEFAULTS)
        return HiddenValueObjective(self.model, self.seed, self.folds) if imputing else self

    def loss(self, settings: Settings, fold: int) -> float:
        """One less the AUC, times the fold's rows. Each fold imputes and oversamples by itself."""
        (train, test), make = self.folds[fold], Logistic if self.model == "logistic" else XGBoost
        if len(set(test.value)) < 2:
            return 0.0
        own = {name: value for name, value in settings.items() if name in make.defaults}
        model = make(train.problem, self.seed, own)
        key = fold, repr([model.settings[name] for name in imputation.DEFAULTS])
        if key not in self.prepared:
            inputs = imputation.Inputs.fit(train, model.settings, self.seed)
            sample = model.sample(inputs, inputs.matrix(train.x), train.value)
            self.prepared[key] = sample, inputs.matrix(test.x)
        sample, matrix = self.prepared[key]
        fitted = make.learner.fit(sample.matrix, sample.y, model.settings, self.seed)
        return len(test) * (1 - float(roc_auc_score(test.value, fitted.log_odds(matrix))))


class HiddenValueObjective(Objective):
    def loss(self, settings: Settings, fold: int) -> float:
        """The mean squared error of values hidden in the fold, times its rows."""
        train, test = self.folds[fold]
        quiz = Quiz.of(test.x, gappy(train), [self.seed, fold])
        errors = quiz.answers(train, settings, self.seed)["error"].dropna()
        return len(test) * float((errors**2).sum()) / max(len(errors), 1)
