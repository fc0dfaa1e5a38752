"""Django looks for an app's models here; they live with their stages."""

import annotation.accounts.models
import annotation.crowd.models
import annotation.documents.models
import annotation.feedback.models
import annotation.guidelines.models
import annotation.idempotency.models
import annotation.jobs.models
import annotation.labels.models
import annotation.mail.models
import annotation.projects.models
import annotation.rounds.models
import annotation.sign_on.models  # noqa: F401
