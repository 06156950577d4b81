npm pack --silent redoc@2 | xargs tar xzf
mkdir -p build
cp index.html package/bundles/redoc.standalone.js *.json build/
