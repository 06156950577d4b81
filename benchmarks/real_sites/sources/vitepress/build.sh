npm install --no-audit --no-fund --prefix . vitepress@1
# Vue would evaluate double braces.
for page in manual/*.md; do grep -v '{{' "$page" > "docs/${page#manual/}"; done
npx vitepress build docs --outDir build
