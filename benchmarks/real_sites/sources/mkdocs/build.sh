python3 -m venv venv
venv/bin/pip install --quiet 'mkdocs-material==9.*'
cp manual/*.md docs/
venv/bin/mkdocs build --quiet --site-dir build
