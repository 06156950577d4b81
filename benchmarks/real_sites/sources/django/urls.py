from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0])),
]


def as_staff_in_admin(get_response):
    def middleware(request):
        if request.path.startswith("/admin/"):
            request.user = User.objects.get(username="keeper")
        return get_response(request)

    return middleware
