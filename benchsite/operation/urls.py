from django.urls import path

from benchsite.operation import views

urlpatterns = [path("healthz", views.health, name="health")]
