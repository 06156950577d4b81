npm install --no-audit --no-fund --prefix . swagger-ui-dist@5
mkdir -p build
cp index.html node_modules/swagger-ui-dist/swagger-ui.css node_modules/swagger-ui-dist/swagger-ui-bundle.js *.json build/
