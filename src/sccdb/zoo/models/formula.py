"""A discovered equation, which has a package of its own."""

from sccdb.zoo.discovery.estimator import Formula

MODEL = Formula
