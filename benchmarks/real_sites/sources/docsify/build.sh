npm install --no-audit --no-fund --prefix . docsify@4
mkdir -p build
cp -r index.html node_modules/docsify/lib manual/*.md build/
for page in manual/*.md; do name=${page#manual/}; echo "- [${name%.md}]($name)"; done > build/_sidebar.md
