# Tests, then publishes dist/web on GitHub Pages. In the repository's settings, set the Pages source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm test

  deploy:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - id: pages
        uses: actions/configure-pages@v6
      - run: npm ci --ignore-scripts
      - run: npm run build -- web
        env:
          GANGWAY_SITE_URL: ${{ steps.pages.outputs.base_url }}
          # With an origin-trial token in this repository variable, visitors need no browser flag.
          WEBMCP_ORIGIN_TRIAL_TOKEN: ${{ vars.WEBMCP_ORIGIN_TRIAL_TOKEN }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist/web
      - id: deployment
        uses: actions/deploy-pages@v5
