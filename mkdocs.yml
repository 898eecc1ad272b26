site_name: nxtrade
site_description: Null models, directed graphlets and network distances for networkx

nav:
  - Quick start: index.md
  - Tutorials:
      - Trade blocs and geography: tutorial-trade.md
      - Signs and cell types: tutorial-biology.md
      - A plugin with a swap chain: tutorial-plugin.md
  - The commands: commands.md
  - The report: report.md
  - Your data:
      - Reading data: reading-data.md
      - From flows to a network: trade-networks.md
  - What degrees explain:
      - How much is explained: explain.md
      - Null models: null-models.md
      - Significance: significance.md
      - Weights and gravity: weights.md
      - Communities: communities.md
      - Surprising links: links.md
      - The product space: product-space.md
      - The trade study: trade-study.md
  - Node roles:
      - Motifs: motifs.md
      - Graphlets: graphlets.md
      - Roles in trade: roles-trade.md
      - Roles in metabolism: roles-metabolism.md
  - Comparing networks:
      - Distances: distances.md
      - Scoring distances: evaluation.md
      - Years of change: years.md
  - Speeding up networkx: backend.md
  - Calibration: calibration.md
  - Performance: performance.md
  - Reproducing the papers: papers.md
  - Coming from other tools: other-tools.md
  - Writing a plugin: plugins.md
  - API reference: api.md
  - Architecture: architecture.md

theme:
  font: false # no request leaves the site
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            separate_signature: true
            docstring_options:
              warn_unknown_params: false
              returns_named_value: false
              returns_multiple_items: false

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
