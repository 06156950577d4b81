python3 -m venv venv
venv/bin/pip install --quiet 'django-oscar[sorl-thumbnail]==4.*' whoosh
export PYTHONPATH=. DJANGO_SETTINGS_MODULE=settings
venv/bin/django-admin migrate --run-syncdb --verbosity 0
venv/bin/django-admin shell --command 'import stock'
venv/bin/django-admin rebuild_index --noinput
