"""Django looks for an app's models here; they live with their stages."""

import evaluation.adjudication.models
import evaluation.agreement.models
import evaluation.gold.models
import evaluation.language_models.models
import evaluation.quality.models
import evaluation.releases.models
import evaluation.reports.models
import evaluation.runs.models
import evaluation.splits.models  # noqa: F401
