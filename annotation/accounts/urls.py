from django.urls import path

from annotation.accounts import api, views
from annotation.accounts.models import AccountLink

PASSWORD, SIGN_IN = {"purpose": AccountLink.Purpose.PASSWORD}, {"purpose": AccountLink.Purpose.SIGN_IN}

pages = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-in/<slug:secret>/", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", views.SignOut.as_view(), name="sign-out"),
    path("welcome/<slug:secret>/", views.first_account, name="first-account-link"),
    path("new-password/<slug:secret>/", views.reset_password, name="password-link"),
    path("demo/<slug:secret>/", views.enter_demo, name="demo-link"),
    path("account/", views.profile, name="profile"),
    path("account/password/", views.change_password, name="password"),
    path("account/tokens/<slug:key>/revoke/", views.revoke_token, name="revoke-token"),
    path("accounts/", views.account_list, name="list"),
    path("accounts/<int:pk>/password-link/", views.issue_link, PASSWORD, name="issue-password-link"),
    path("accounts/<int:pk>/sign-in-link/", views.issue_link, SIGN_IN, name="issue-sign-in-link"),
    path("accounts/<int:pk>/switch/", views.switch_account, name="switch"),
]
routes = [
    path("account/", api.Me.as_view()),
    path("account/tokens/", api.Tokens.as_view()),
    path("account/tokens/<slug:key>/", api.TokenDetail.as_view()),
    path("accounts/", api.Accounts.as_view()),
    path("accounts/<str:username>/", api.AccountDetail.as_view()),
    path("accounts/<str:username>/password-link/", api.PasswordLinks.as_view()),
    path("accounts/<str:username>/sign-in-link/", api.SignInLinks.as_view()),
]
