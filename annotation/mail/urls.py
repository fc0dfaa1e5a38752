from django.urls import path

from annotation.mail import api, notices, views  # noqa: F401 (`notices` connects its receivers.)

pages = [
    path("account/email/", views.change_address, name="address"),
    path("account/email/confirm/<slug:secret>/", views.confirm_address, name="confirm"),
    path("account/notices/", views.switch_notices, name="notices"),
    path("unsubscribe/<slug:key>/", views.unsubscribe, name="unsubscribe"),
    path("forgot-password/", views.forgot_password, name="forgot-password"),
    path("status/mail/", views.outbox, name="outbox"),
    path("status/mail/retry/", views.retry, name="retry"),
]
routes = [
    path("account/email/", api.AccountEmail.as_view()),
    path("account/email/confirm/", api.AddressConfirmation.as_view()),
    path("status/mail/", api.OutboxDetail.as_view()),
    path("status/mail/test/", api.MailTest.as_view()),
    path("status/mail/retry/", api.MailRetry.as_view()),
]
