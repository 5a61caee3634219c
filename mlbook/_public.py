"""The public names of `mlbook`, which imports this when one of them is first used."""

# ruff: noqa: F401
from mlbook._estimator import NotFittedError
from mlbook.assessment.bootstrap import bootstrap_error
from mlbook.assessment.criteria import aic, bic, gcv, mallows_cp
from mlbook.assessment.cross_validation import cross_validate
from mlbook.assessment.losses import absolute_loss, deviance_loss, log_loss, mean_loss, squared_loss, zero_one_loss
from mlbook.assessment.selection import one_standard_error, select_model
from mlbook.assessment.simulation import simulate_bias_variance, simulate_optimism
from mlbook.assessment.splits import assign_folds, split_data
from mlbook.entropy import estimate_entropy
from mlbook.gaussian import Gaussian
from mlbook.kernels import (
    RBF,
    Constant,
    FunctionKernel,
    Kernel,
    Linear,
    Matern,
    Periodic,
    Polynomial,
    RationalQuadratic,
)
from mlbook.models.bayes_classifier import BayesClassifier
from mlbook.models.best_subset import BestSubset
from mlbook.models.gaussian_process import GaussianProcess
from mlbook.models.kernel_perceptron import KernelPerceptron
from mlbook.models.kernel_vote import KernelVote
from mlbook.models.least_squares import LeastSquares
from mlbook.models.logistic_regression import LogisticRegression
from mlbook.models.nearest_neighbors import NearestNeighbors, NearestNeighborsClassifier
from mlbook.models.perceptron import Perceptron
