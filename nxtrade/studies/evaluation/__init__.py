"""How well does a distance tell classes of networks apart?"""

from nxtrade.io.attributes.classes import read_labels
from nxtrade.studies.evaluation.benchmark import Benchmark
from nxtrade.studies.evaluation.perturbation import perturb, robustness
from nxtrade.studies.evaluation.scoring import Evaluation, evaluate, run

__all__ = ["Benchmark", "Evaluation", "evaluate", "perturb", "read_labels", "robustness", "run"]
