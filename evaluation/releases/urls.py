from django.http import HttpResponse
from django.urls import URLPattern, path

pages: list[URLPattern] = []
routes: list[URLPattern] = []
