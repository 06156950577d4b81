npm install --no-audit --no-fund --prefix . next@16 react@19 react-dom@19 marked@15
npx next build
