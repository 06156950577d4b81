npm install --no-audit --no-fund
# The starter's own tutorial and blog, beside our manual.
[ -d starter ] || npx --yes create-docusaurus@3 starter classic --javascript --skip-install
cp -r starter/docs starter/blog starter/static .
cp manual/*.md docs/
npx docusaurus build --no-minify
