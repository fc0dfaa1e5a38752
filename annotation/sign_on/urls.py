from django.urls import URLPattern, path

from annotation.sign_on import views

pages = [
    path("sign-on/", views.start, name="start"),
    path("sign-on/callback/", views.callback, name="callback"),
    path("sign-on/enter/<slug:ticket>/", views.enter, name="enter"),
    path("account/identities/new/", views.start_linking, name="start-linking"),
    path("account/identities/new/<slug:ticket>/", views.link, name="link"),
    path("account/identities/<int:pk>/unlink/", views.unlink, name="unlink"),
]
routes: list[URLPattern] = []
