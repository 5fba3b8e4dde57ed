"""Keyword selection stages, one to a file."""

from typing import TYPE_CHECKING

from forecast_cli.core.registry import Registry
from forecast_cli.keywords.base import Stage
from forecast_cli.keywords.demand_graph import DemandGraph
from forecast_cli.keywords.granger import Granger
from forecast_cli.keywords.lead_correlation import LeadCorrelation
from forecast_cli.keywords.listed import Listed
from forecast_cli.keywords.pca import Pca
from forecast_cli.keywords.random_forest import RandomForest
from forecast_cli.keywords.spearman import Spearman

STAGES = Registry[Stage]("stage", Stage)
STAGES.add(Listed, DemandGraph, Spearman, LeadCorrelation, Granger, RandomForest, Pca)

if TYPE_CHECKING:
    AnyStage = Stage
else:
    AnyStage = STAGES.annotation()
